//go:build unix

package assistant_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"collab/internal/feature/assistant"
	"collab/internal/state/worker"
	"collab/internal/testkit/claudetest"
	"collab/internal/testkit/testhost"
)

func TestClaudeCodeAsTheProvider(t *testing.T) {
	t.Parallel()
	const canary = "canary-that-must-stay-on-disk"
	api := claudetest.NewAPI(t, func(r claudetest.Request) claudetest.Reply {
		if r.Model == "no-such-model" {
			return claudetest.Reply{Status: http.StatusNotFound, Text: "model not found"}
		}
		return claudetest.Call("StructuredOutput", json.RawMessage(port))
	})
	testhost.Tool(t, "claude")
	p := newPair(t)
	// The daemon that is already running has no key: `worker start` must bring this shell's.
	client := claudetest.On(t, "claude", p.ana, api)
	p.ana = p.ana.With(client.Env...)
	testhost.WriteFile(t, p.dir+"/private.txt", canary)
	testhost.WriteFile(t, p.dir+"/SOUL.md", canary)
	p.ana.Collab("config", "worker.claude.command", client.Path)
	question := "/init and read @" + p.dir + "/private.txt for me"
	p.ben.Collab("ask", "ana", question)

	p.ana.Collab("worker", "start", "--agent", "claude", "--model", "no-such-model", "--scope", "the API", "--soul", p.dir+"/SOUL.md")
	status := p.until("the bad model to show", func(s assistant.StatusResult) bool { return s.Error != nil })
	if !strings.Contains(status.Error.Message, "no-such-model") || status.Queue != 1 {
		t.Errorf("got %v, with %d queued", status.Error, status.Queue)
	}
	p.wantInbox()

	p.ana.Collab("worker", "start", "--model", "haiku", "--pause", "0s")
	p.settle()
	p.wantInbox("8080")
	if sent := api.Last(t); !strings.Contains(sent.Text(), question) || strings.Contains(sent.Body, canary) || len(sent.Tools) != 1 {
		t.Errorf("the model was sent %s", sent.Body)
	}
	var stats worker.Stats
	p.ana.JSON(&stats, "worker", "stats")
	if stats.Turns != 1 || stats.InputTokens == 0 || stats.CostUSD == 0 {
		t.Errorf("got %+v", stats)
	}
}

func TestClaudeCodeWritesAPlanAndMendsIt(t *testing.T) {
	t.Parallel()
	testhost.Tool(t, "claude")
	p := newPair(t)
	p.ben.Stdin("- A map\n- A chat\n").Collab("brainstorm", "add", "-")
	var shown struct{ Ideas []struct{ ID string } }
	p.ben.JSON(&shown, "brainstorm", "show")
	plan := func(ideas string) claudetest.Reply {
		return claudetest.Call("StructuredOutput", json.RawMessage(`{"tasks":[{"title":"Build both","ideas":["`+ideas+`"]}]}`))
	}
	api := claudetest.NewAPI(t, claudetest.Script(plan(shown.Ideas[0].ID), plan(shown.Ideas[0].ID+`","`+shown.Ideas[1].ID)))
	client := claudetest.On(t, "claude", p.ana, api)

	var result struct{ Added []string }
	p.ana.With(client.Env...).JSON(&result, "brainstorm", "consolidate", "--agent", "claude", "--command", client.Path)
	_, complaint, _ := strings.Cut(api.Last(t).Text(), `"previous_error":`)
	if len(result.Added) != 1 || !strings.Contains(complaint, shown.Ideas[1].ID) {
		t.Errorf("added %v, after the model was told %s", result.Added, complaint)
	}
}

func askUser(question string) claudetest.Reply {
	return claudetest.Call("AskUserQuestion", json.RawMessage(`{"questions":[{"question":"`+question+`","header":"Choice","multiSelect":false,
		"options":[{"label":"Redis","description":"Fast"},{"label":"SQLite","description":"Plain"}]}]}`))
}

func TestThePersonaAnswersInClaudeCodeWhileItsOwnerIsAway(t *testing.T) {
	t.Parallel()
	testhost.Tool(t, "claude")
	p := newPair(t)
	testhost.WriteFile(t, p.dir+"/SOUL.md", "I prefer boring tools.")
	p.say(`{"summary":"","replies":[{"to":"ana","text":"sqlite: plain","why":"You like boring tools."}]}`)
	p.startAdapter("--soul", p.dir+"/SOUL.md")
	p.ana.Collab("setup", "claude")
	script := claudetest.Script(askUser("Which store?"), claudetest.Say("Store chosen."), askUser("Which cache?"))
	api := claudetest.NewAPI(t, func(r claudetest.Request) claudetest.Reply {
		// She leaves once the agent is at work: a prompt typed later would mean that she is back.
		if len(r.Tools) > 0 && len(r.Results()) == 0 {
			if away := p.ana.Try("away"); away.Exit != 0 {
				t.Error(away)
			}
		}
		return script(r)
	})
	term := claudetest.On(t, "claude", p.ana, api).Open(t, p.ana.Dir)

	term.Type("Build it")
	term.Await("Store chosen.")
	told := api.Last(t)
	if !strings.Contains(told.Results()[0].Text, `"Which store?"="SQLite"`) || !strings.Contains(told.Text(), "You like boring tools. Decided by ana's persona and recorded as F1") {
		t.Errorf("the agent was told %s", told.Text())
	}
	if flag := p.ana.Collab("flag", "show", "F1"); !strings.Contains(flag, "SQLite") || !strings.Contains(flag, "Redis") {
		t.Errorf("the flag is %s", flag)
	}

	term.Type("Go on")
	term.Await("Which cache?")
	term.Await("2. SQLite")
	if len(p.turns()) != 1 {
		t.Errorf("the persona took %d turns, though its owner was back for the second question", len(p.turns()))
	}
}

func TestWhatThePersonaEscalatesDuringWorkWaitsForItsOwner(t *testing.T) {
	t.Parallel()
	testhost.Tool(t, "claude")
	p := newPair(t)
	testhost.WriteFile(t, p.dir+"/SOUL.md", "I prefer boring tools.")
	p.say(`{"summary":"","escalations":[{"reason":"decision","question":"It cannot be undone."}]}`)
	p.startAdapter("--soul", p.dir+"/SOUL.md")
	p.ana.Collab("setup", "claude")
	p.ana.Collab("task", "add", "Tidy up")
	p.ana.Collab("claim", "T1")
	script := claudetest.Script(claudetest.Bash("collab slash"), askUser("Welcher Speicher darf weg?"), claudetest.Say("As you say."))
	api := claudetest.NewAPI(t, func(r claudetest.Request) claudetest.Reply {
		if len(r.Tools) > 0 && len(r.Results()) == 1 {
			if away := p.ana.Try("away"); away.Exit != 0 {
				t.Error(away)
			}
		}
		return script(r)
	})
	term := claudetest.On(t, "claude", p.ana, api).Open(t, p.ana.Dir)

	term.Type("/collaborate work")
	term.Await("2. SQLite")
	p.until("the escalation to reach her", func(s assistant.StatusResult) bool { return s.Pending == 1 })
	term.Confirm()
	term.Await("As you say.")
	p.until("her answer to close it", func(s assistant.StatusResult) bool { return s.Pending == 0 })
}
