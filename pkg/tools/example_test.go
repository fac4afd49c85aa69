package tools_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/example/hbwizard/pkg/tools"
)

// A host passes its end of stdio as in and out. This example sends one request and reads the response.
func ExampleServe() {
	in := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n")
	var out bytes.Buffer
	if err := tools.Serve(context.Background(), tools.Config{Dir: ".", Local: true}, in, &out, os.Stderr); err != nil {
		log.Fatal(err)
	}
	var response struct {
		Result struct{ Tools []struct{ Name string } }
	}
	if err := json.Unmarshal(out.Bytes(), &response); err != nil {
		log.Fatal(err)
	}
	fmt.Println(response.Result.Tools[0].Name)
	// Output: add_sdk_package
}
