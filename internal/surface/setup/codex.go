package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"collab/internal/adapter/codebase"
	"collab/plugin"
)

// Codex hides most of the environment from a server, and gives a tool a minute; landing runs the
// team's tests.
const codexServer = `[mcp_servers.collab]
command = "collab"
args = ["mcp"]
` + codexVariables + `
tool_timeout_sec = 960
`

// codexVariables are collab's own, and what git needs to reach the remote as it does in the user's shell.
const codexVariables = `env_vars = [
  "COLLAB_AGENT", "COLLAB_HOME", "COLLAB_NO_DAEMON", "COLLAB_NTFY", "ABLY_KEY",
  "http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
  "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_SSL_CERT", "GIT_SSL_KEY",
  "SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT", "GIT_ASKPASS", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
  "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GH_CONFIG_DIR", "GITLAB_TOKEN", "GCM_CREDENTIAL_STORE",
  "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "GNUPGHOME", "PASSWORD_STORE_DIR",
]`

// firstCodexVariables is what the first version wrote. Unless the user has changed it, it is replaced.
const firstCodexVariables = `env_vars = ["SSH_AUTH_SOCK", "COLLAB_AGENT", "COLLAB_HOME", "COLLAB_NO_DAEMON", "COLLAB_NTFY", "ABLY_KEY"]`

func (p *plan) codex() {
	file, dir := filepath.Join(p.inHome("CODEX_HOME", ".codex"), "config.toml"), p.inHome("", codebase.WorktreesHome)
	if p.Undo {
		p.edit(file, func(config string) (string, error) {
			config, err := removeCodexServer(config)
			return removeCodexRoot(config, dir), err
		})
	} else {
		p.worktrees = dir
		p.restart("Codex", askForTask)
		p.edit(file, func(config string) (string, error) { return addCodexServer(addCodexRoot(p, config, dir)) })
	}
	p.skill(p.inHome("", ".agents"), plugin.Skill)
}

func hasCodexServer(config string) (bool, error) {
	var known struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(config), &known)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return false, fmt.Errorf("line %d is not valid TOML (%w)", line, err)
	}
	_, has := known.Servers["collab"]
	return has, err
}

func addCodexServer(config string) (string, error) {
	has, err := hasCodexServer(config)
	if err != nil {
		return config, err
	}
	newline := lineEnd(config)
	if has {
		return strings.Replace(config, firstCodexVariables, strings.ReplaceAll(codexVariables, "\n", newline), 1), nil
	}
	table := codexServer
	if config != "" {
		table = "\n" + table
	}
	table = strings.ReplaceAll(table, "\n", newline)
	if _, err := hasCodexServer(config + table); err != nil {
		return "", errors.New("mcp_servers is written inline, and must be [mcp_servers.NAME] tables to take another")
	}
	return config + table, nil
}

// removeCodexServer cuts the server's table, and those under it that Codex may have added since.
func removeCodexServer(config string) (string, error) {
	if has, err := hasCodexServer(config); !has || err != nil {
		return config, err
	}
	kept := config
	for {
		from, to, found := findCodexTable(kept)
		if !found {
			break
		}
		before := kept[:from]
		if rest, ok := strings.CutSuffix(before, "\n"); ok && (strings.HasSuffix(strings.TrimSuffix(rest, "\r"), "\n") || to == len(kept)) {
			before = strings.TrimSuffix(rest, "\r")
		}
		kept = before + kept[to:]
	}
	if has, err := hasCodexServer(kept); has || err != nil {
		return "", errors.New("the collab server is not in a [mcp_servers.collab] table, so take it out by hand")
	}
	return kept, nil
}

// findCodexTable gives the lines from the first of the server's tables to its last setting.
func findCodexTable(config string) (from, to int, found bool) {
	var parser unstable.Parser
	for parser.Reset([]byte(config)); parser.NextExpression(); {
		node := parser.Expression()
		span := node.Raw
		if node.Kind != unstable.KeyValue {
			if found {
				break
			}
			var name string
			for key := node.Key(); key.Next(); {
				name, span = name+string(key.Node().Data)+"\n", key.Node().Raw
			}
			found = strings.HasPrefix(name, "mcp_servers\ncollab\n")
			from = strings.LastIndexByte(config[:span.Offset], '\n') + 1
		}
		end := int(span.Offset + span.Length)
		to = min(end+strings.IndexByte(config[end:]+"\n", '\n')+1, len(config))
	}
	return from, to, found
}
