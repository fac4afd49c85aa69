package parallel_test

import (
	"testing"

	"github.com/example/hbwizard/internal/platform/parallel"
)

func TestCacheReturnsTheFirstResultToEveryCaller(t *testing.T) {
	var cache parallel.Cache[string, *int]
	results := make([]*int, 100)
	parallel.ForEach(len(results), func(i int) {
		results[i] = cache.LoadOrCompute("outer", func() *int {
			cache.LoadOrCompute("inner", func() *int { return nil })
			return new(i)
		})
	})
	for i, result := range results {
		if expected, _ := cache.Load("outer"); result != expected || result == nil {
			t.Fatalf("caller %d got %p, expected %p", i, result, expected)
		}
	}
	if _, ok := cache.Load("inner"); !ok {
		t.Error("a nil result was not stored")
	}
}
