package testhost

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Gitea is a real Gitea server with one user and one private repository.
type Gitea struct {
	// ReadToken may read the repository but not push to it.
	ReadToken string

	tb  testing.TB
	url string
	// user makes the requests.
	user string
}

const (
	giteaUser     = "team"
	giteaPassword = "test-password"
	giteaConfig   = `RUN_MODE = prod
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
ROOT_URL = http://127.0.0.1:%[2]s/
LOCAL_ROOT_URL = http://127.0.0.1:%[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[repository]
ROOT = %[1]s/repositories
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[git.config]
receive.autogc = false
[log]
LEVEL = warn
`
)

// NewGiteaTeam makes a team whose machines reach a new Gitea over HTTP, with an access token.
func NewGiteaTeam(tb testing.TB) (*Team, *Gitea) {
	tb.Helper()
	installed, dir, address := Tool(tb, "gitea"), TempDir(tb), freeAddress(tb)
	_, port, err := net.SplitHostPort(address)
	check(tb, err)
	config := filepath.Join(dir, "app.ini")
	WriteFile(tb, config, fmt.Sprintf(giteaConfig, dir, port))
	// Gitea will not run as root, and another user may not reach the folder where it is installed.
	program := filepath.Join(dir, "gitea")
	linkOrCopy(tb, installed, program)
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(context.Background(), program, append(args, "--config", config)...)
		cmd.Dir, cmd.Env = dir, append(baseEnv(), "HOME="+dir, "USER=gitea")
		check(tb, dropRoot(cmd, dir, config))
		return cmd
	}
	server := &Gitea{tb: tb, url: "http://" + address, user: giteaUser}
	startServer(tb, gitea("web"), server.url+"/api/healthz")
	run(tb, gitea("admin", "user", "create", "--username", giteaUser, "--password", giteaPassword,
		"--email", "team@example.com", "--must-change-password=false", "--admin")).Must(tb)

	server.post("/user/repos", `{"name":"app","private":true,"auto_init":true,"default_branch":"main"}`, &struct{}{})
	server.ReadToken = server.token("read")
	writeToken := server.token("write")
	team := &Team{URL: server.url + "/" + giteaUser + "/" + Repo, Origin: filepath.Join(dir, "repositories", giteaUser, Repo), tb: tb}
	team.Prepare = func(m *Machine) { m.SetToken(team.URL, writeToken) }
	return team, server
}

// Protect forbids all pushes to the branches that match a pattern.
func (g *Gitea) Protect(pattern string) {
	g.tb.Helper()
	g.post("/repos/"+giteaUser+"/app/branch_protections", fmt.Sprintf(`{"rule_name":%q,"enable_push":false}`, pattern), &struct{}{})
}

func (g *Gitea) token(access string) string {
	g.tb.Helper()
	var token struct {
		Value string `json:"sha1"`
	}
	g.post("/users/"+g.user+"/tokens", fmt.Sprintf(`{"name":%q,"scopes":["%[1]s:repository"]}`, access), &token)
	return token.Value
}

func (g *Gitea) post(path, body string, result any) {
	g.tb.Helper()
	status, said := g.send(http.MethodPost, path, body)
	if status != http.StatusCreated && status != http.StatusAccepted {
		g.tb.Fatalf("POST %s: %d: %s", path, status, said)
	}
	check(g.tb, json.Unmarshal(said, result))
}

func (g *Gitea) send(method, path, body string) (status int, said []byte) {
	g.tb.Helper()
	request, err := http.NewRequest(method, g.url+"/api/v1"+path, bytes.NewBufferString(body))
	check(g.tb, err)
	request.SetBasicAuth(g.user, giteaPassword)
	request.Header.Set("Content-Type", "application/json")
	answer, err := http.DefaultClient.Do(request)
	check(g.tb, err)
	defer answer.Body.Close()
	said, err = io.ReadAll(answer.Body)
	check(g.tb, err)
	return answer.StatusCode, said
}

func linkOrCopy(tb testing.TB, from, to string) {
	tb.Helper()
	from, err := filepath.EvalSymlinks(from)
	check(tb, err)
	if os.Link(from, to) != nil {
		content, err := os.ReadFile(from)
		check(tb, err)
		check(tb, os.WriteFile(to, content, 0o755))
	}
}
