package sourcemaps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	endpoint         = "/api/ingestion/sourcemaps"
	maxRetryCount    = 3
	minRetryInterval = 250 * time.Millisecond
	maxRetryInterval = 30 * time.Second
	attemptTimeout   = 2 * time.Minute
)

// upload is the body of a request.
type upload struct {
	Release   string `json:"release,omitempty"`
	Dist      string `json:"dist,omitempty"`
	FileName  string `json:"fileName"`
	CommitSHA string `json:"commitSha,omitempty"`
	DebugID   string `json:"debugId,omitempty"`
	Content   string `json:"content"`
}

// permanentError is a failure that would affect every other map too.
type permanentError struct{ error }

type client struct {
	http     *retryablehttp.Client
	url, key string
}

// newClient retries network errors, 429 and 5xx. That is safe because each attempt sends the same bytes under the same ID.
func newClient(url, key string) client {
	retrying := retryablehttp.NewClient()
	retrying.Logger, retrying.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	retrying.RetryMax, retrying.RetryWaitMin, retrying.RetryWaitMax = maxRetryCount, minRetryInterval, maxRetryInterval
	retrying.Backoff = func(minInterval, maxInterval time.Duration, attempt int, response *http.Response) time.Duration {
		return min(maxInterval, retryablehttp.DefaultBackoff(minInterval, maxInterval, attempt, response)) // it applies any Retry-After
	}
	retrying.HTTPClient.Timeout = attemptTimeout
	retrying.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client{retrying, url + endpoint, key}
}

func (c client) send(ctx context.Context, body upload) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.url, encoded)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if networkErr, ok := errors.AsType[*net.OpError](err); ok && networkErr.Op == "dial" {
		return permanentError{fmt.Errorf("the server cannot be reached (%w); check --url and the network", networkErr)}
	} else if os.IsTimeout(err) {
		return permanentError{fmt.Errorf("the server did not answer within %v; check --url and the network", attemptTimeout)}
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	return checkResponse(response)
}

func checkResponse(response *http.Response) error {
	answer := "the server answered " + response.Status + readErrorMessage(response.Body)
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return permanentError{errors.New(answer + "; check the project key")}
	case code/100 == 3:
		return permanentError{errors.New(answer + ", and the key is never sent across a redirect; pass the final URL as --url")}
	case code/100 != 2:
		return errors.New(answer)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return permanentError{errors.New("the server answered with a web page; pass the ingestion URL as --url")}
	}
	return nil
}

// readErrorMessage is the message in an error body, as a suffix for the status, or "".
func readErrorMessage(body io.Reader) string {
	var response struct{ Error any }
	_ = json.NewDecoder(io.LimitReader(body, 4<<10)).Decode(&response) // a proxy's page gives no reason
	plain, _ := response.Error.(string)
	details, _ := response.Error.(map[string]any)
	detailed, _ := details["message"].(string)
	if message := cmp.Or(plain, detailed); message != "" {
		return ": " + message
	}
	return ""
}
