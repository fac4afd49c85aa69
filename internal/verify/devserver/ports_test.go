package devserver

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestPortParsersReturnExactlyTheListeners(t *testing.T) {
	random := fixture.NewRandom()
	for range 200 {
		var procTable, netstatOutput string
		expected := listeningPorts{}
		for row := range random.IntN(6) {
			port, inode, isListening := 1+random.IntN(65535), fmt.Sprint(random.IntN(1e6)), random.IntN(2) == 0
			zeros := strings.Repeat("0", random.PickOne(8, 32))
			procRemote, netstatRemote := "0100007F:01BB 01", random.PickOne("127.0.0.1.443", "127.0.0.1:443")
			if isListening {
				procRemote, netstatRemote = zeros+":0000 0A", random.PickOne("*.*", "0.0.0.0:0", "[::]:0")
				expected[fmt.Sprint(port)] = append(expected[fmt.Sprint(port)], inode)
			}
			procTable += fmt.Sprintf("%4d: %s:%04X %s 00000000:00000000 00:00000000 00000000  1000        0 %s 1 0 100\n", row, zeros, port, procRemote, inode)
			netstatOutput += fmt.Sprintf("%s%d    %s    STATE%s", random.PickOne("tcp4  0  0  127.0.0.1.", "tcp46  0  0  *.", "  TCP    [::1]:"), port, netstatRemote, random.PickOne("\n", "\r\n"))
		}
		if diff := cmp.Diff(expected, parseProcNetTCP(procTable)) + cmp.Diff(slices.Sorted(maps.Keys(expected)), slices.Sorted(maps.Keys(parseNetstat(netstatOutput)))); diff != "" {
			t.Fatalf("%s%s\n%s", procTable, netstatOutput, diff)
		}
	}
}
