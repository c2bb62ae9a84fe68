//go:build unix

package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func TestMain(m *testing.M) {
	claudetest.Offline()
	os.Exit(m.Run())
}

type message struct {
	Text string `json:"text"`
}

const instructions = "Answer in one word."

func request(said string) provider.Request {
	return provider.Request{
		Instructions: instructions, Input: message{said}, Timeout: claudetest.Patience, MaxCost: 1,
		Schema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["text"],
			"properties":{"text":{"type":"string","maxLength":10},"note":{"type":"string"}}}`),
	}
}

func shell(agent provider.Name, script string, args ...string) provider.Spec {
	return provider.Spec{Agent: agent, Command: append([]string{"/bin/sh", "-c", script}, args...)}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAdapterRunsApartFromTheCaller(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"GIT_DIR", "COLLAB_AGENT", "CLAUDE_PID", "ABLY_KEY"} {
		t.Setenv(name, "callers-own")
	}
	answer, err := provider.Ask(t.Context(), shell(provider.Command, `cat >$0/in; ls -A >$0/files; env >$0/env; printf %s "$PWD" >$0/dir
		echo '{"text":"yes","note":null,"usage":{"input_tokens":3,"output_tokens":2,"cost_usd":0.5}}'`, dir), request("<a> & $(b)"))
	if want := (provider.Usage{InputTokens: 3, OutputTokens: 2, CostUSD: 0.5}); err != nil || string(answer.JSON) != `{"text":"yes"}` || answer.Usage != want {
		t.Fatalf("got %s, %+v, %v", answer.JSON, answer.Usage, err)
	}
	if in := read(t, dir+"/in"); !json.Valid([]byte(in)) || !strings.Contains(in, `"text":"<a> & $(b)"`) || !strings.Contains(in, instructions) {
		t.Errorf("the adapter read %s", in)
	}
	if files := read(t, dir+"/files"); files != "" {
		t.Errorf("its folder held %s", files)
	}
	if strings.Contains(read(t, dir+"/env"), "callers-own") {
		t.Error("it inherited the caller's repository or identity")
	}
	if _, err := os.Stat(read(t, dir+"/dir")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its folder was left behind: %v", err)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		script, want string
		rejected     bool
	}{
		{`echo out of credit >&2; exit 3`, "exit status 3: out of credit", false},
		{`echo '{"text":"yes"}'; exit 1`, "exit status 1", false},
		{`true`, "printed no answer", false},
		{`echo bad key sk-ant-` + strings.Repeat("a", 40) + ` >&2; exit 1`, "holds a secret", false},
		{`echo Sure!`, "not one JSON object", true},
		{`echo '{"text":"a"}{"text":"b"}'`, "not one JSON object", true},
		{`echo null`, "does not fit", true},
		{`echo '{"text":"far too long a word"}'`, "maxLength", true},
		{`echo '{"text":"a","claim":"T1"}'`, "claim", true},
		{`printf '{"text":"\377"}'`, "not UTF-8", true},
		{`yes`, "over the limit", true},
	} {
		answer, err := provider.Ask(t.Context(), shell(provider.Command, c.script), request("hi"))
		if !fault.Is(err, fault.ProviderFailed) || !strings.Contains(err.Error(), c.want) || errors.Is(err, provider.ErrRejected) != c.rejected {
			t.Errorf("%s: got %s, %v; want %q", c.script, answer.JSON, err, c.want)
		}
	}
}

// childOf waits for a script to name the child that it started.
func childOf(t *testing.T, path string) int {
	t.Helper()
	var pid int
	testhost.Eventually(t, "the child to start", func() bool {
		data, _ := os.ReadFile(path)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid != 0
	})
	return pid
}

func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	testhost.Eventually(t, "the child to end", func() bool { _, running := proc.Find(pid); return !running })
}

func TestNoChildOutlivesATurn(t *testing.T) {
	const startChild = `sleep 600 >/dev/null 2>&1 & echo $! >$0; `
	t.Run("timeout", func(t *testing.T) {
		// On a loaded machine the limit can pass before there is a child to end.
		for limit := 50 * time.Millisecond; ; limit *= 2 {
			pidFile, hurried := filepath.Join(t.TempDir(), "pid"), request("hi")
			hurried.Timeout = limit
			if _, err := provider.Ask(t.Context(), shell(provider.Command, startChild+"wait", pidFile), hurried); err == nil || !strings.Contains(err.Error(), "timed out") {
				t.Fatalf("got %v", err)
			}
			if pid, _ := os.ReadFile(pidFile); len(pid) > 0 {
				awaitEnd(t, childOf(t, pidFile))
				return
			}
		}
	})
	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		pidFile, watched := filepath.Join(t.TempDir(), "pid"), request("hi")
		watched.Started = func(proc.Process) { childOf(t, pidFile); cancel() }
		if _, err := provider.Ask(ctx, shell(provider.Command, startChild+"wait", pidFile), watched); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		awaitEnd(t, childOf(t, pidFile))
	})
	t.Run("answered", func(t *testing.T) {
		pidFile := filepath.Join(t.TempDir(), "pid")
		if _, err := provider.Ask(t.Context(), shell(provider.Command, startChild+`echo '{"text":"yes"}'`, pidFile), request("hi")); err != nil {
			t.Fatal(err)
		}
		awaitEnd(t, childOf(t, pidFile))
	})
}

func TestResolve(t *testing.T) {
	dir := t.TempDir()
	claude, adapter := write(t, dir+"/bin/claude", ""), write(t, dir+"/my adapter.py", "")
	t.Setenv("PATH", dir+"/bin")
	for _, c := range []struct{ chosen, want provider.Spec }{
		{provider.Spec{Agent: " Claude"}, provider.Spec{Agent: "claude", Model: "haiku", Command: []string{claude}}},
		{provider.Spec{Agent: "command", Command: []string{"./bin/claude", "my adapter.py", "-v"}}, provider.Spec{Agent: "command", Command: []string{claude, adapter, "-v"}}},
	} {
		if got, err := c.chosen.Resolve(dir); err != nil || got.String() != c.want.String() || !slices.Equal(got.Command, c.want.Command) {
			t.Errorf("%+v: got %+v, %v", c.chosen, got, err)
		}
	}
	for want, chosen := range map[string]provider.Spec{
		"codex is not installed": {Agent: "codex"},
		"no provider called":     {Agent: "gemini"},
		"needs an adapter":       {Agent: "command"},
		"provider/model":         {Agent: "opencode"},
		"not a model's name":     {Agent: "claude", Model: "--tools=Bash"},
	} {
		if _, err := chosen.Resolve(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", chosen, err, want)
		}
	}
}

// Cursor's client is in no package registry, so a script stands in with its documented output.
func TestCursorStandIn(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/out", `{"type":"result","is_error":false,"result":"Here:\n`+"```json\\n{\\\"text\\\":\\\"yes\\\"}\\n```"+`","usage":{"inputTokens":5,"outputTokens":2}}`)
	answer, err := provider.Ask(t.Context(), shell(provider.Cursor, `cat >$0/in; echo "$@" >$0/args; cp .cursor/cli.json $0; cat $0/out`, dir), request("@/a/file"))
	if err != nil || string(answer.JSON) != `{"text":"yes"}` || answer.Usage.InputTokens != 5 {
		t.Fatalf("got %s, %+v, %v", answer.JSON, answer.Usage, err)
	}
	if !strings.Contains(read(t, dir+"/args"), "--mode=ask") || !strings.Contains(read(t, dir+"/cli.json"), "Read(/**)") || strings.Contains(read(t, dir+"/in"), "@") {
		t.Error("the client could edit, read or attach a file")
	}
}
