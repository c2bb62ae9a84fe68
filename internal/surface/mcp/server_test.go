package mcp

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/surface/setup"
	"collab/internal/testkit/testhost"
)

func TestTheListingIsSmallAndNamesNoOption(t *testing.T) {
	size := 0
	for _, offered := range tools() {
		encoded, err := json.Marshal(offered.describe())
		if err != nil {
			t.Fatal(err)
		}
		size += len(encoded) + 1
		if strings.Contains(string(encoded), " --") {
			t.Errorf("%s speaks of an option: %s", offered.name, encoded)
		}
	}
	t.Logf("%d tools in %d bytes", len(tools()), size)
	if size >= 14_000 {
		t.Error("the listing must stay under 14 KB")
	}
}

func TestSetupAllowsEveryToolButThoseForTheUserToApprove(t *testing.T) {
	var allowed, want []string
	for _, rule := range setup.Permissions() {
		if name, ok := strings.CutPrefix(rule, "mcp__plugin_collab_collab__"); ok {
			allowed = append(allowed, name)
		}
	}
	for _, offered := range tools() {
		if offered.name != "join" && offered.name != "override" {
			want = append(want, offered.name)
		}
	}
	slices.Sort(allowed)
	if !slices.Equal(allowed, slices.Sorted(slices.Values(want))) {
		t.Errorf("allowed %q, want %q", allowed, want)
	}
}

func TestWithTheTypeScriptClient(t *testing.T) {
	node := testhost.Tool(t, "node")
	team := testhost.NewPathTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("start")
	script := filepath.Join(testhost.ProjectRoot(), "internal", "surface", "mcp", "testdata", "client.cjs")
	ana.With("NODE_PATH="+filepath.Join(testhost.ToolsDir(), "clients", "node_modules")).Run(node, script, ana.Dir, ben.Dir).Must(t)
}

func TestACancelledCallIsNoInternalError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := tools()[0].serve(ctx, func(ctx context.Context) (*ops.Client, error) { return nil, ctx.Err() }, nil)
	if err != nil {
		t.Fatal(err)
	}
	if said, ok := result.Content[0].(*sdk.TextContent); !ok || gjson.Get(said.Text, "error.code").Str != string(fault.Timeout) {
		t.Errorf("got %+v", result.Content[0])
	}
}
