package parallel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/platform/parallel"
)

func TestForEachVisitsEachIndexOnce(t *testing.T) {
	for _, count := range []int{0, 1, 101} {
		visits := make([]int, count)
		parallel.ForEach(count, func(i int) { visits[i]++ })
		if !slices.Equal(visits, slices.Repeat([]int{1}, count)) {
			t.Errorf("got %v", visits)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if text := fmt.Sprint(recover()); !strings.HasPrefix(text, "synthetic") {
			t.Errorf("recovered %s", text)
		}
	}()
	parallel.ForEach(2, func(int) { panic("synthetic") })
}
