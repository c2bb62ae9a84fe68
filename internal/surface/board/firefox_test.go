package board_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

// firefox speaks Marionette, Firefox's own protocol: JSON arrays, each after its length and a colon.
type firefox struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
}

// It resolves no names, so that it reaches loopback only.
const firefoxSettings = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("fission.autostart", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

func newFirefox(t *testing.T, program string) firefox {
	t.Helper()
	machine := testhost.NewMachine(t, "firefox")
	machine.WriteFile("profile/user.js", firefoxSettings)
	cmd := machine.Command(program, "--headless", "--marionette", "--no-remote", "--profile", machine.Path("profile"))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	f := firefox{t: t}
	testhost.Eventually(t, "Firefox listens", func() bool {
		port, err := os.ReadFile(machine.Path("profile/MarionetteActivePort"))
		if err == nil {
			f.conn, err = new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return err == nil
	})
	t.Cleanup(func() { _ = f.conn.Close() })
	f.in = bufio.NewReader(f.conn)
	f.read() // Its greeting.
	f.call("WebDriver:NewSession", `{}`)
	f.call("WebDriver:SetTimeouts", `{"implicit":%d}`, testhost.Patience.Milliseconds()/2)
	return f
}

func (f firefox) read() []byte {
	f.t.Helper()
	var length int
	_ = f.conn.SetDeadline(time.Now().Add(testhost.Patience))
	if _, err := fmt.Fscanf(f.in, "%d:", &length); err != nil {
		f.t.Fatal(err)
	}
	message := make([]byte, length)
	if _, err := io.ReadFull(f.in, message); err != nil {
		f.t.Fatal(err)
	}
	return message
}

func (f firefox) call(command, parameters string, args ...any) json.RawMessage {
	f.t.Helper()
	message := fmt.Sprintf(`[0,1,%q,%s]`, command, fmt.Sprintf(parameters, args...))
	if _, err := fmt.Fprintf(f.conn, "%d:%s", len(message), message); err != nil {
		f.t.Fatal(err)
	}
	var reply [4]json.RawMessage
	if err := json.Unmarshal(f.read(), &reply); err != nil || string(reply[2]) != "null" {
		f.t.Fatalf("%s: %v %.400s", message, err, reply[2])
	}
	return reply[3]
}

// find waits for an element, and returns its id.
func (f firefox) find(selector string) (id string) {
	f.t.Helper()
	var found struct{ Value map[string]string }
	if err := json.Unmarshal(f.call("WebDriver:FindElement", `{"using":"css selector","value":%q}`, selector), &found); err != nil {
		f.t.Fatal(err)
	}
	return found.Value["element-6066-11e4-a52e-4f735466cecf"] // WebDriver's name for the id.
}

func TestADecisionIsOverriddenInFirefox(t *testing.T) {
	t.Parallel()
	program := testhost.Tool(t, "firefox-esr")
	ana := testhost.NewTeam(t).Machine("ana")
	browser := newFirefox(t, program)
	ana.Collab("start")
	ana.Collab("task", "add", "Login")
	ana.Collab("claim", "T1")
	ana.Collab("flag", "add", "T1", "Use cookies")
	address, _ := startBoard(t, ana)
	click := func(selector string) { browser.call("WebDriver:ElementClick", `{"id":%q}`, browser.find(selector)) }

	browser.call("WebDriver:Navigate", `{"url":%q}`, address)
	click(`[data-action="override F1"]`)
	browser.call("WebDriver:ElementSendKeys", `{"id":%q,"text":"Use tokens\uE00C"}`, browser.find("#form [name=decision]")) // Then Esc.
	click(`body:not(:has(dialog)) .drafted[data-action="override F1"]`)
	browser.find("#form [name=decision]:focus")
	click("#form .primary")
	browser.find("#needs .item.override")
	if got := ana.Collab("flags", "--json"); !strings.Contains(got, `"decision":"Use tokens"`) {
		t.Error(got)
	}
}
