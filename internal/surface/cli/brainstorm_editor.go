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
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

const editorPrompt = "<!-- Write your ideas below, as bullets or prose. Save and close to add them. -->\n"

// addFromEditor keeps what was typed for as long as it has not been stored.
func addFromEditor(in *invocation, add func(ideas string) error) error {
	// Nobody should find out that they have not joined after writing a page.
	if _, err := call(in, ops.Whoami, ops.None{}); err != nil {
		return err
	}
	draft, err := os.CreateTemp("", "collab-ideas-*.md")
	if err != nil {
		return disk.Failure(err)
	}
	_, err = draft.WriteString(editorPrompt + "\n")
	if err = errors.Join(err, draft.Close()); err == nil {
		err = runEditor(in, draft.Name())
	}
	ideas, unreadable := in.file(draft.Name(), brainstorm.MaxInput)
	ideas = strings.TrimLeft(strings.Replace(text.Newlines(ideas), editorPrompt, "", 1), "\n")
	if err = cmp.Or(err, unreadable); err == nil {
		err = add(ideas)
	}
	if err == nil || unreadable == nil && strings.TrimSpace(ideas) == "" {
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
	words, err := shellwords.Parse(editor)
	if _, notAProgram := exec.LookPath(editor); notAProgram == nil || len(words) == 0 {
		words, err = []string{editor}, nil
	}
	if err == nil {
		// An interrupt at the terminal is the editor's to handle.
		process := exec.CommandContext(context.WithoutCancel(in.ctx), words[0], append(words[1:], file)...)
		process.Stdin, process.Stdout, process.Stderr = in.env.Stdin, in.env.Stderr, in.env.Stderr
		err = process.Run()
	}
	if err != nil {
		return fault.New(fault.Invalid, "The editor %q failed: %w.", editor, err).WithHint("Set $EDITOR, or give a file.")
	}
	return nil
}
