package e2b

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestProcessEventsSucceedOnlyWhenComplete(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var stream, expected []byte
		appendEvent := func(name string, event map[string]any) {
			data, _ := json.Marshal(map[string]any{"event": map[string]any{name: event}})
			stream = append(binary.BigEndian.AppendUint32(append(stream, 0), uint32(len(data))), data...)
		}
		for range random.IntN(5) {
			chunk := binary.BigEndian.AppendUint64(nil, random.Uint64())[:random.IntN(9)]
			expected = append(expected, chunk...)
			appendEvent("data", map[string]any{[]string{"stdout", "stderr"}[random.IntN(2)]: chunk})
		}
		appendEvent("end", map[string]any{"exited": true})
		var output bytes.Buffer
		if err := readProcessEvents(iotest.OneByteReader(bytes.NewReader(stream)), &output); err != nil || !bytes.Equal(output.Bytes(), expected) {
			t.Fatalf("got %q, %v, expected %q", output.Bytes(), err, expected)
		}
		if truncated := stream[:random.IntN(len(stream))]; readProcessEvents(bytes.NewReader(truncated), io.Discard) == nil {
			t.Fatalf("expected an error for the truncated stream %q", truncated)
		}
	}
}
