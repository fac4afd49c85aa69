// Package parallel contains the concurrency primitives: a parallel loop, a cache and a cancellable sleep.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// ForEach calls work for each index below count, and returns when all calls have.
// It repeats a worker's panic in the caller, whose recovery could not reach another goroutine.
func ForEach(count int, work func(i int)) {
	var group sync.WaitGroup
	var nextIndex atomic.Int64
	var panicText atomic.Pointer[string]
	for range min(runtime.GOMAXPROCS(0), count) {
		group.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					panicText.Store(new(fmt.Sprintf("%v\n%s", value, debug.Stack())))
				}
			}()
			for i := int(nextIndex.Add(1)) - 1; i < count; i = int(nextIndex.Add(1)) - 1 {
				work(i)
			}
		})
	}
	if group.Wait(); panicText.Load() != nil {
		panic(*panicText.Load())
	}
}
