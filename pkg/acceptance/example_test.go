package acceptance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/example/hbwizard/pkg/acceptance"
)

func ExampleCheck() {
	result, err := acceptance.Check(context.Background(), "testdata/shop", acceptance.Options{App: ".", SkipProjectChecks: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status)
	for _, finding := range result.ErrorsAndWarnings() {
		fmt.Println(finding.Code)
	}
	// Output:
	// failed
	// missing-dependency
	// missing-init
}
