package sourcemaps

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestWithDebugIDChangesOnlyThatValue(t *testing.T) {
	random := fixture.NewRandom()
	for range 2000 {
		members := random.PickList(4, `"version":3`, `"debug_id":null`, `"debugId":"85314830-023f-4cf1-a267-535f4e37bb17"`,
			`"x":{"debug_id":"nested"}`, `"sourcesContent":["\"debug_id\": \"}\"","é"]`, `"debug\u005fid":"escaped"`)
		members = slices.Insert(members, random.IntN(len(members)+1), `"mappings":"AAAA"`)
		space := random.PickOne("", " ", "\r\n\t")
		text := "{" + space + strings.Join(members, space+","+space) + space + "}" + space
		parsed, err := parseMap(text)
		fixture.RequireNoError(t, err)
		id, edited := parsed.withDebugID()
		var expected, actual map[string]any
		fixture.RequireNoError(t, errors.Join(json.Unmarshal([]byte(text), &expected), json.Unmarshal([]byte(edited), &actual)))
		expected["debug_id"] = id
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Fatalf("%q:\n%s", text, diff)
		}
	}
}
