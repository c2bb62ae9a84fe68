package transport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"collab/gitstate/store"
)

const (
	delimiter = "0001"
	// maxAnswer bounds everything that a remote says other than a pack.
	maxAnswer = 4 << 20
)

var (
	errSHA256    = errors.New("the repository uses SHA-256")
	errTruncated = errors.New("the answer ended early")
)

// command encodes a protocol-2 request.
func command(name string, arguments ...string) []byte {
	var request bytes.Buffer
	lines := pktline.NewEncoder(&request)
	// Writing short lines to memory cannot fail.
	_ = lines.EncodeString("command=" + name + "\n")
	request.WriteString(delimiter)
	for _, argument := range arguments {
		_ = lines.EncodeString(argument + "\n")
	}
	_ = lines.Flush()
	return request.Bytes()
}

func fetchRequest(want store.Hash, request Fetch) []byte {
	arguments := []string{"thin-pack", "ofs-delta", "no-progress", "want " + want.String()}
	if !request.Have.IsZero() {
		// Without "shallow", a host leaves out whatever any ancestor had, which the store may lack.
		arguments = append(arguments, "shallow "+request.Have.String(), "have "+request.Have.String())
	}
	if request.Depth > 0 {
		arguments = append(arguments, fmt.Sprint("deepen ", request.Depth))
	}
	return command("fetch", append(arguments, "done")...)
}

// updateRequest encodes a push. One that only deletes has no pack.
func updateRequest(updates []RefUpdate, objects []store.Object, more ...string) []byte {
	var request bytes.Buffer
	lines := pktline.NewEncoder(&request)
	capabilities := strings.Join(append([]string{"\x00 report-status side-band-64k quiet"}, more...), " ")
	for _, update := range updates {
		_ = lines.Encodef("%s %s %s%s", update.Old, update.New, update.Ref, capabilities)
		capabilities = ""
	}
	_ = lines.Flush()
	if slices.ContainsFunc(updates, func(update RefUpdate) bool { return !update.New.IsZero() }) {
		request.Write(store.Pack(objects))
	}
	return request.Bytes()
}

// readSection returns the lines up to the next flush.
func readSection(answer io.Reader) ([]string, error) {
	lines := pktline.NewScanner(io.LimitReader(answer, maxAnswer))
	var section []string
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			return section, nil
		}
		section = append(section, strings.TrimSuffix(string(lines.Bytes()), "\n"))
	}
	return section, errors.Join(errTruncated, lines.Err())
}

// hostError returns the words of an ERR line, unless it is git's own complaint about the request.
func hostError(err error) string {
	if line, ok := errors.AsType[*pktline.ErrorLine](err); ok && !strings.HasPrefix(line.Text, "upload-pack:") {
		return line.Text
	}
	return ""
}

// readAdvertisement returns the lines with which a service introduces itself.
func readAdvertisement(answer io.Reader) ([]string, error) {
	section, err := readSection(answer)
	if err == nil && len(section) == 1 && strings.HasPrefix(section[0], "# service=") {
		return readSection(answer)
	}
	return section, err
}

// readCapabilities checks that the host speaks protocol 2, and can leave out old history.
func readCapabilities(answer io.Reader) error {
	section, err := readAdvertisement(answer)
	shallow := func(line string) bool { return strings.HasPrefix(line, "fetch=") && strings.Contains(line, "shallow") }
	switch {
	case hostError(err) != "":
		return err
	case err != nil || len(section) == 0 || section[0] != "version 2":
		return errNotCovered
	case slices.Contains(section, "object-format=sha256"):
		return errSHA256
	case !slices.ContainsFunc(section, shallow):
		return errNotCovered
	default:
		return nil
	}
}

// readRefs reads the answer to ls-refs. A ref counts as absent only if the answer is whole.
func readRefs(answer io.Reader) (map[string]store.Hash, error) {
	section, cut := readSection(answer)
	refs, odd := parseRefs(section)
	return refs, cmp.Or(cut, odd)
}

// parseRefs takes lines of a hash and a ref's name, and reports any other line.
func parseRefs(lines []string) (refs map[string]store.Hash, err error) {
	refs = map[string]store.Hash{}
	for _, line := range lines {
		named, _, _ := strings.Cut(line, "\x00") // Capabilities may follow.
		if fields := strings.Fields(named); len(fields) >= 2 && plumbing.IsHash(fields[0]) {
			refs[fields[1]] = plumbing.NewHash(fields[0])
		} else {
			err = fmt.Errorf("unexpected answer %q", line)
		}
	}
	return refs, err
}

// readPack skips to the pack in the answer to a fetch.
func readPack(answer io.Reader) (io.Reader, error) {
	preamble := io.LimitReader(answer, maxAnswer)
	for {
		// go-git's scanner does not know the delimiter between sections, so each length is peeked.
		var length [len(delimiter)]byte
		if _, err := io.ReadFull(preamble, length[:]); err != nil {
			return nil, errTruncated
		}
		if string(length[:]) == delimiter {
			continue
		}
		line := pktline.NewScanner(io.MultiReader(bytes.NewReader(length[:]), preamble))
		if !line.Scan() {
			return nil, errors.Join(errTruncated, line.Err())
		}
		if string(bytes.TrimSpace(line.Bytes())) == "packfile" {
			return sideband.NewDemuxer(sideband.Sideband64k, answer), nil
		}
	}
}

// readReport returns the lines of the answer to a push. The error is nil only for an explicit `ok` of the ref.
func readReport(answer io.Reader, ref string) ([]string, error) {
	var said bytes.Buffer
	channels := sideband.NewDemuxer(sideband.Sideband64k, io.LimitReader(answer, maxAnswer))
	channels.Progress = &said
	report, readErr := io.ReadAll(channels)
	section, _ := readSection(bytes.NewReader(report)) // A verdict counts even if the flush is lost.
	for _, line := range section {
		if line == "ok "+ref {
			return section, nil
		}
		if reason, ok := strings.CutPrefix(line, "ng "+ref+" "); ok {
			return section, rejection(ref, fmt.Sprintf("%s (%s)", &said, reason))
		}
	}
	return section, errors.Join(fmt.Errorf("the answer has no verdict %s", &said), readErr)
}
