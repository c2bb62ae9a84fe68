package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

const fuzzedRef = "refs/heads/collab-state"

func packet(line string) string { return fmt.Sprintf("%04x%s", len(line)+4, line) }

// FuzzReport checks that no answer to a push is a success unless the report itself says ok.
func FuzzReport(f *testing.F) {
	report := func(verdict string) string {
		return packet("\x01"+packet("unpack ok\n")+packet(verdict)+"0000") + "0000"
	}
	f.Add(report("ok " + fuzzedRef + "\n"))
	f.Add(report("ok " + fuzzedRef + "-other\n"))
	f.Add(packet("\x02error: cannot lock ref '"+fuzzedRef+"': is at "+strings.Repeat("a", 40)+" but expected \x1b[2J\n") + report("ng "+fuzzedRef+" failed\n"))
	f.Add(packet("\x02"+packet("ok "+fuzzedRef+"\n")) + "0000")
	f.Add("<html>Sign in</html>")
	f.Add("")
	f.Fuzz(func(t *testing.T, answer string) {
		_, err := readReport(strings.NewReader(answer), fuzzedRef)
		if err == nil && !saysOK(answer) {
			t.Fatal("an answer without an ok was a success")
		}
		if rejected, ok := errors.AsType[*Rejection](err); ok && strings.ContainsAny(rejected.Words, "\x1b\r\n") {
			t.Fatalf("the host's words can steer a terminal: %q", rejected.Words)
		}
	})
}

// saysOK is a second, naive reader of the answer's first band.
func saysOK(answer string) bool {
	var band strings.Builder
	for len(answer) >= 4 {
		var length int
		if _, err := fmt.Sscanf(answer[:4], "%x", &length); err != nil || length > len(answer) {
			break
		}
		if length > 4 && answer[4] == 1 {
			band.WriteString(answer[5:length])
		}
		answer = answer[max(length, 4):]
	}
	return strings.Contains(band.String(), "ok "+fuzzedRef+"\n") || strings.Contains(band.String(), packet("ok " + fuzzedRef)[3:])
}

// FuzzReads checks that a cut-off list of refs never reads as a deleted branch, and that a tip is never made up.
func FuzzReads(f *testing.F) {
	f.Add([]byte(packet(strings.Repeat("a", 40)+" "+fuzzedRef+"\n") + "0000"))
	f.Add([]byte(packet("# service=git-upload-pack\n") + "0000" + packet("version 2\n") + packet("fetch=shallow\n") + "0000"))
	f.Add([]byte(packet("shallow-info\n") + delimiter + packet("packfile\n") + packet("\x01PACK") + packet("\x03fatal") + "0000"))
	f.Add([]byte(packet("ERR not now")))
	f.Add([]byte("0000"))
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, answer []byte) {
		refs, err := readRefs(bytes.NewReader(answer))
		tip := refs[fuzzedRef]
		if err == nil && !bytes.Contains(answer, []byte("0000")) {
			t.Fatal("a list of refs without its end was believed")
		}
		if !tip.IsZero() && !bytes.Contains(bytes.ToLower(answer), []byte(tip.String())) {
			t.Fatalf("%s is not in the answer", tip)
		}
		if readCapabilities(bytes.NewReader(answer)) == nil && !bytes.Contains(answer, []byte("version 2")) {
			t.Fatal("protocol 2 was assumed")
		}
		if pack, err := readPack(bytes.NewReader(answer)); err == nil {
			if size, _ := io.Copy(io.Discard, pack); size > int64(len(answer)) {
				t.Fatalf("a pack of %d bytes came out of %d", size, len(answer))
			}
		}
	})
}
