package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/mattn/go-shellwords"

	"collab/brainstorm"
	"collab/internal/feature/ideas"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const editorPrompt = "<!-- Write your ideas below, as bullets or prose. Save and close to add them. -->\n"

type addIdeasRequest struct {
	ideas.AddRequest
	Edit bool `cli:"--edit" help:"open the editor, also without a terminal"`
}

// runAddIdeas takes the ideas from standard input or an editor, if no file is given.
func runAddIdeas(in *invocation, request addIdeasRequest) (err error) {
	switch {
	case len(in.args) > 0:
	case request.Edit || isTerminal(in.env.Stdin):
		return addFromEditor(in)
	default:
		if request.Text, err = in.file("-", brainstorm.MaxInput); err != nil {
			return err
		}
	}
	return in.do(ideas.Add, &request.AddRequest)
}

// addFromEditor keeps what was typed for as long as it has not been stored.
func addFromEditor(in *invocation) error {
	// Nobody should find out that they have not joined after writing a page.
	if _, err := in.client.Member(in.ctx); err != nil {
		return err
	}
	draft, err := os.CreateTemp("", "collab-ideas-*.md")
	if err != nil {
		return disk.Failure(err)
	}
	_, err = draft.WriteString(editorPrompt + "\n")
	err = errors.Join(err, draft.Close())
	if err == nil {
		err = runEditor(in, draft.Name())
	}
	written, unreadable := in.file(draft.Name(), brainstorm.MaxInput)
	written = strings.TrimLeft(strings.Replace(text.Newlines(written), editorPrompt, "", 1), "\n")
	err = cmp.Or(err, unreadable)
	if err == nil {
		err = in.do(ideas.Add, &ideas.AddRequest{Text: written})
	}
	if err == nil || unreadable == nil && strings.TrimSpace(written) == "" {
		_ = os.Remove(draft.Name()) // It is in the folder for temporary files.
		return err
	}
	return fault.From(err).WithHint("%s\nWhat you wrote is kept: collab brainstorm add %s", fault.From(err).Hint, text.ShellWord(draft.Name()))
}

func runEditor(in *invocation, file string) error {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), usual)
	argv, err := shellwords.Parse(editor)
	if _, notAProgram := exec.LookPath(editor); notAProgram == nil || len(argv) == 0 {
		argv, err = []string{editor}, nil
	}
	if err == nil {
		// An interrupt at the terminal is the editor's to handle.
		process := exec.CommandContext(context.WithoutCancel(in.ctx), argv[0], append(argv[1:], file)...)
		process.Stdin, process.Stdout, process.Stderr = in.env.Stdin, in.env.Stderr, in.env.Stderr
		err = process.Run()
	}
	if err != nil {
		return fault.New(fault.Invalid, "The editor %q failed: %w.", editor, err).WithHint("Set $EDITOR, or give a file.")
	}
	return nil
}
