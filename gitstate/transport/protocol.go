package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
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

func lsRefsRequest(ref string) []byte { return command("ls-refs", "ref-prefix "+ref) }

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

// updateRequest encodes a push, but for the pack that must follow unless it only deletes.
func updateRequest(updates []RefUpdate, more ...string) []byte {
	var request bytes.Buffer
	lines := pktline.NewEncoder(&request)
	capabilities := strings.Join(append([]string{"\x00 report-status side-band-64k quiet"}, more...), " ")
	for _, update := range updates {
		_ = lines.Encodef("%s %s %s%s", update.Old, update.New, update.Ref, capabilities)
		capabilities = ""
	}
	_ = lines.Flush()
	return request.Bytes()
}

// readSection returns the lines up to the next flush.
func readSection(lines *pktline.Scanner) ([]string, error) {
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

func readCapabilities(answer io.Reader) error {
	lines := pktline.NewScanner(io.LimitReader(answer, maxAnswer))
	section, err := readSection(lines)
	if err == nil && len(section) == 1 && strings.HasPrefix(section[0], "# service=") {
		section, err = readSection(lines)
	}
	if hostError(err) != "" {
		return err
	}
	if err != nil || len(section) == 0 || section[0] != "version 2" {
		return errNotCovered
	}
	shallow := false
	for _, capability := range section {
		if capability == "object-format=sha256" {
			return errSHA256
		}
		shallow = shallow || strings.HasPrefix(capability, "fetch=") && strings.Contains(capability, "shallow")
	}
	if !shallow {
		return errNotCovered
	}
	return nil
}

// readTip returns zero only for a whole answer that does not list the ref.
func readTip(answer io.Reader, ref string) (store.Hash, error) {
	section, err := readSection(pktline.NewScanner(io.LimitReader(answer, maxAnswer)))
	if err != nil {
		return store.Hash{}, err
	}
	for _, line := range section {
		fields := strings.Fields(line)
		if len(fields) < 2 || !plumbing.IsHash(fields[0]) {
			return store.Hash{}, fmt.Errorf("unexpected answer %q", line)
		}
		if fields[1] == ref {
			return plumbing.NewHash(fields[0]), nil
		}
	}
	return store.Hash{}, nil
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
	section, _ := readSection(pktline.NewScanner(bytes.NewReader(report))) // A verdict counts even if the flush is lost.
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
