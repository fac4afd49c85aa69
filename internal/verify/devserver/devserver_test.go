package devserver

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
)

const printedURLVariable = "DEVSERVER_TEST_PRINTED_URL"

func servePage(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }

// TestMain doubles as a dev server that prints another app's URL before its own.
func TestMain(m *testing.M) {
	if printedURL := os.Getenv(printedURLVariable); printedURL != "" {
		fmt.Println("Storefront:", printedURL)
		panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(servePage)))
	}
	os.Exit(m.Run())
}

func TestServeIgnoresAServerThatWasAlreadyRunning(t *testing.T) {
	otherApp := httptest.NewServer(http.HandlerFunc(servePage))
	defer otherApp.Close()
	server, err := Serve(t.Context(), Command{Dir: t.TempDir(), Argv: os.Args[:1]}, "", printedURLVariable+"="+otherApp.URL)
	if err != nil {
		t.Fatal(err)
	}
	if server.Stop(); server.URL == otherApp.URL || isServingPage(t.Context(), nil, server.URL) {
		t.Errorf("%s is the other app, or is still running", server.URL)
	}
}

func TestServeReportsTheOutputOfAFailedCommand(t *testing.T) {
	_, err := Serve(t.Context(), Command{Dir: t.TempDir(), Argv: []string{"git", "no-such-command"}}, "")
	if err == nil || !strings.Contains(err.Error(), "exited before it served a page:\n  git:") {
		t.Errorf("got %v", err)
	}
}

func TestListPrintedURLsOmitsOtherServers(t *testing.T) {
	actual := listPrintedURLs([]string{
		"> vite --open http://localhost:1", "[HPM] Proxy created: /api -> http://localhost:2", "Storefront: http://127.0.0.1:3/",
		"  ➜  Local:   http://localhost:5173/app/", "Listening on http://0.0.0.0:3000", "<i> [webpack-dev-server] Loopback: http://localhost:8080/",
	}, listeningPorts{"3": nil})
	if expected := []string{"http://localhost:5173/app/", "http://127.0.0.1:3000", "http://localhost:8080/"}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestReboundPortIsNoLongerForeign(t *testing.T) {
	formatRow := func(port, inode int) string {
		return fmt.Sprintf("   0: 0100007F:%04X 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 %d 1 0 100 0\n", port, inode)
	}
	ports := parseProcNetTCP(formatRow(3000, 1) + formatRow(4200, 2) + formatRow(5173, 3))
	ports.deleteRebound(parseProcNetTCP(formatRow(3000, 1) + formatRow(3000, 4) + formatRow(5173, 5)))
	if actual, expected := slices.Sorted(maps.Keys(ports)), []string{"3000", "4200"}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestParseNetstatReadsListenersOfMacOSAndWindows(t *testing.T) {
	ports := parseNetstat(`tcp4       0      0  127.0.0.1.5173         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.61000        127.0.0.1.5173         ESTABLISHED
udp4       0      0  *.5353                 *.*
` + "  TCP    0.0.0.0:135            0.0.0.0:0              ABHÖREN\r\n  TCP    [::1]:4200             [::]:0                 LISTENING\r\n")
	if actual, expected := slices.Sorted(maps.Keys(ports)), []string{"135", "3000", "4200", "5173"}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestLoadingPageIsNotTheApp(t *testing.T) {
	for page, expected := range map[string]bool{"<title>Umi Loading...</title>": false, "<title>Shop</title>": true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>", page) }))
		if actual := isServingPage(t.Context(), nil, server.URL); actual != expected {
			t.Errorf("isServingPage of %q = %v, expected %v", page, actual, expected)
		}
		server.Close()
	}
}

func TestUnspecifiedAddressIsOpenedAsLoopback(t *testing.T) {
	expected := []string{"http://localhost:3000", "http://127.0.0.1:4000"}
	if actual := listPrintedURLs([]string{"Listening on http://[::]:3000", "Listening on http://0.0.0.0:4000"}, nil); !slices.Equal(actual, expected) {
		t.Errorf("the URLs are %v, expected %v", actual, expected)
	}
}
