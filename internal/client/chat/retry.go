package chat

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	requestTimeout   = 5 * time.Minute
	maxRetryCount    = 2
	maxRetryInterval = time.Minute
)

// newRetryingClient retries network errors, 408, 409, 429 and 5xx, as OpenAI's own client does.
// It does not retry if the endpoint requires a delay above maxRetryInterval.
func newRetryingClient(transport http.RoundTripper) *http.Client {
	client := retryablehttp.NewClient()
	client.HTTPClient = &http.Client{Transport: transport, Timeout: requestTimeout}
	client.Logger, client.RetryMax, client.ErrorHandler = nil, maxRetryCount, retryablehttp.PassthroughErrorHandler
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if response == nil || ctx.Err() != nil {
			return retryablehttp.DefaultRetryPolicy(ctx, response, err)
		}
		isTransient := response.StatusCode >= http.StatusInternalServerError ||
			slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, response.StatusCode)
		return isTransient && parseRetryAfter(response) <= maxRetryInterval, nil
	}
	client.Backoff = func(minInterval, maxInterval time.Duration, attempt int, response *http.Response) time.Duration {
		if delay := parseRetryAfter(response); delay > 0 {
			return delay
		}
		return retryablehttp.DefaultBackoff(minInterval, maxInterval, attempt, nil)
	}
	return client.StandardClient()
}

// parseRetryAfter returns the delay of Retry-After-Ms or Retry-After, or 0. The library reads only the latter, and only for 429 and 503.
func parseRetryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	if milliseconds, err := strconv.ParseFloat(response.Header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(milliseconds * float64(time.Millisecond))
	}
	if delay, err := time.ParseDuration(response.Header.Get("Retry-After") + "s"); err == nil {
		return delay
	}
	if date, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}
