package parallel

import (
	"context"
	"time"
)

// Sleep returns when duration has passed or ctx is done, with ctx's error.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}
