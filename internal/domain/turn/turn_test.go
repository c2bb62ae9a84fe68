package turn_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"collab/internal/domain/turn"
)

func question(id, from, text string) turn.Event {
	return turn.Event{ID: id, Kind: turn.Question, From: from, Text: text}
}

func input(mode turn.Mode, events ...turn.Event) turn.Input {
	return turn.Input{Mode: mode, Owner: "ana", Events: events, Roster: []turn.Member{{Agent: "ana"}, {Agent: "ben/ui"}, {Agent: "cy"}, {Agent: "dee"}}}
}

func TestCheckRejects(t *testing.T) {
	in := input(turn.Conversation, question("M1", "ben/ui", "Port?"), question("M2", "cy", "Ship?"))
	for answer, want := range map[string]string{
		`"escalations":[{"reason":"scope","question":"q"}]`:                                   "several askers",
		`"escalations":[{"reason":"scope","question":"q","in_reply_to":"M9"}]`:                "not an event",
		`"escalations":[{"reason":"scope","question":" ","in_reply_to":"M1"}]`:                "empty",
		`"replies":[{"to":"cy","text":"fine"},{"to":"zed","text":"hi"}]`:                      `reply 2: "zed" is not on the roster`,
		`"replies":[{"to":"cy","text":"Yes"}]`:                                                "question M1 has neither",
		`"replies":[{"to":"cy","text":"Yes"},{"to":"dee","text":"Port?","in_reply_to":"M1"}]`: "question M1 has neither",
		`"replies":[{"to":"all","text":"hi"}]`:                                                "not on the roster",
		`"replies":[{"to":"ana","text":"hi"}]`:                                                "by an escalation",
		`"replies":[{"to":"cy","text":"a\u0000"}]`:                                            "not UTF-8 text",
		`"replies":[{"to":"cy","text":"ghp_` + strings.Repeat("a", 36) + `"}]`:                "GitHub token",
		`"replies":[{"to":"cy","text":"hi","in_reply_to":"../../../session.yaml#M1 "}]`:       "not an event",
	} {
		out, err := turn.Check(in, []byte(`{"summary":"s",`+answer+`}`))
		if err == nil || !strings.Contains(err.Error(), want) || len(out.Replies) > 0 {
			t.Errorf("%s: got %+v, %v; want %q", answer, out, err, want)
		}
	}
}

func TestEveryReplyJoinsAThread(t *testing.T) {
	news := turn.Event{ID: "M1", Kind: "message", From: "ben/ui", Text: "Morning"}
	in := input(turn.Conversation, news, question("M2", "ben/ui", "Port?"), question("M3", "cy", "Host?"), question("M4", "ben/ui", "Path?"))
	out, err := turn.Check(in, []byte(`{"summary":"","replies":[{"to":"@Ben","text":"80"},{"to":"ben/ui","text":"/v1"},
		{"to":"dee","text":"cy asks for the host","in_reply_to":"m3"},{"to":"dee","text":"FYI"}],
		"escalations":[{"reason":"blocker","question":"Host?","in_reply_to":"M3"}]}`))
	var got []string
	for _, reply := range out.Replies {
		got = append(got, reply.To+" "+reply.InReplyTo)
	}
	if want := []string{"ben/ui M2", "ben/ui M4", "dee M3", "dee M1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestPersonaSettlesEachQuestionOnce(t *testing.T) {
	in := input(turn.Persona, question("Q1", "ana/api", "Which store?"), question("Q2", "ana/api", "Which port?"),
		question("Q3", "ana/api", "Which name?"), question("Q4", "ana/api", "The schema clashes. What now?"))
	out, err := turn.Check(in, []byte(`{"summary":"private","replies":[{"to":"ana","text":"SQLite","why":"Easy to swap.","soul_silent":true},
		{"to":"ana/api","text":"80","in_reply_to":"Q2"},{"to":"ana/api","text":"Drop the table","in_reply_to":"Q4"}],
		"escalations":[{"reason":"scope","question":"Port?","in_reply_to":"Q2"}]}`))
	if err != nil || len(out.Replies) != 1 || out.Replies[0].Reasoning() != "SOUL.md is silent on this. Easy to swap." || out.Summary != "" {
		t.Fatalf("got %+v, %v", out, err)
	}
	if out.Escalates("Q1") || !out.Escalates("Q2") || !out.Escalates("Q3") || !out.Escalates("Q4") {
		t.Errorf("escalated %+v", out.Escalations)
	}
}

func TestAPersonasOwnJudgementBinds(t *testing.T) {
	in := input(turn.Persona, question("Q1", "ana/api", "古い顧客テーブルを消してもいいですか"))
	for _, answer := range []string{
		`"replies":[{"to":"ana","text":"はい","why":"private","irreversible":true}]`,
		`"escalations":[{"reason":"scope","question":"private","irreversible":true}]`,
	} {
		out, err := turn.Check(in, []byte(`{"summary":"",`+answer+`}`))
		if err != nil || len(out.Replies) > 0 || len(out.Escalations) != 1 || !out.Escalations[0].Irreversible || strings.Contains(out.Escalations[0].Question, "private") {
			t.Errorf("%s: got %+v, %v", answer, out, err)
		}
	}
}

func TestAnAgentDoesNotSpeakForItsOwnerToThePersona(t *testing.T) {
	in := input(turn.Persona, question("Q1", "ana/api", "Which store?"))
	in.OwnerSaid = []turn.Statement{{Text: "SQLite"}, {Text: "Redis", ByAgent: true}}
	if sent, _ := json.Marshal(in.Prompt().Input); !strings.Contains(string(sent), "SQLite") || strings.Contains(string(sent), "Redis") {
		t.Errorf("the persona is given %s", sent)
	}
}

func TestTheSoulStaysPrivate(t *testing.T) {
	in := input(turn.Persona, question("Q1", "ana/api", "Which store?"))
	for i := range 40 {
		in.Soul += fmt.Sprintf("- Principle%d\r\n", i)
	}
	for answer, want := range map[string]string{
		fmt.Sprintf(`{"to":"ana/api","text":"SQLite","why":%q}`, strings.ToUpper(strings.ReplaceAll(in.Soul, "\r\n", ","))): "quotes the soul",
		`{"to":"cy","text":"SQLite"}`: "answers only ana/api",
	} {
		if _, err := turn.Check(in, []byte(`{"summary":"","replies":[`+answer+`]}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for mode, given := range map[turn.Mode]bool{turn.Persona: true, turn.Conversation: false} {
		in.Mode = mode
		if sent, _ := json.Marshal(in.Prompt().Input); strings.Contains(string(sent), "Principle") != given || strings.Contains(string(sent), "null") {
			t.Errorf("a %s turn is given %s", mode, sent)
		}
	}
}

func TestAcknowledgements(t *testing.T) {
	for _, s := range []string{"ok", "Thanks!", "thank you very much", "Got it, thanks @ana", "👍🏽", "+1", "Sounds good.", "You're welcome", "no problem", "ACK"} {
		if !turn.IsAcknowledgement(s) {
			t.Errorf("%q would cost a turn", s)
		}
	}
	for _, s := range []string{"ok?", "yes", "no", "no good", "no thanks", "thanks, and which port", "do it", "got a problem", "好", "@ana", "👎"} {
		if turn.IsAcknowledgement(s) {
			t.Errorf("%q would be passed over", s)
		}
	}
}

func TestNextTakesEachMessageOnceAndKeepsModesApart(t *testing.T) {
	kinds := []turn.Incoming{
		{Event: question("", "ben", "Port?")},
		{Event: turn.Event{From: "ben", Via: "worker", Text: "And the host"}, ByWorkers: 5},
		{Event: question("", "ana/api", "Which store?")},
		{Event: turn.Event{From: "ben", Via: "worker", Text: "And the path"}, ByWorkers: 6},
		{Event: question("", "ana/api", "Delete the database?")},
		{Event: turn.Event{From: "ben", Text: "thanks"}},
		{Event: turn.Event{From: "ana/api", Text: "Pushed"}},
	}
	fates := []string{"conversation", "conversation", "persona", "person", "person", "", ""}
	rapid.Check(t, func(t *rapid.T) {
		persona := rapid.Bool().Draw(t, "persona")
		var queue []turn.Incoming
		var want, got []string
		for i, kind := range rapid.SliceOf(rapid.IntRange(0, len(kinds)-1)).Draw(t, "kinds") {
			message := kinds[kind]
			message.ID, message.Thread = fmt.Sprint(i), fmt.Sprint(i)
			queue = append(queue, message)
			if fates[kind] != "" && (persona || message.From == "ben") {
				want = append(want, message.ID+fates[kind])
			}
		}
		if waiting := turn.Waiting(queue, "ana", persona); waiting != len(want) {
			t.Fatalf("%d waiting, want %d", waiting, len(want))
		}
		for len(queue) > 0 {
			plan := turn.Next(queue, "ana", persona)
			if plan.Taken == 0 || len(plan.Events) > turn.MaxEvents {
				t.Fatalf("bad step %+v", plan)
			}
			for _, event := range plan.Events {
				got = append(got, event.ID+string(plan.Mode))
			}
			for _, escalation := range plan.Escalations {
				got = append(got, escalation.InReplyTo+"person")
			}
			queue = queue[plan.Taken:]
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
