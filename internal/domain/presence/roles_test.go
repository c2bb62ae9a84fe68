package presence

import (
	"fmt"
	"testing"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
)

func TestFindRole(t *testing.T) {
	tx := tree.NewTx()
	tx.Put("roles/Tester.md", []byte("Skills: replaced below"))
	tx.Put("roles/binary.md", []byte("\xff\x00"))
	SaveRole(tx, "tester", "Ours.\r\n**Skills:** `Go`, SQL.\r\n- Takes: Bug, ui\r\n")
	for name, want := range map[string]string{
		"@Reviewer": `built in: true, skills ["code review" "design"], takes []`,
		"tester":    `built in: false, skills ["Go" "SQL"], takes ["bug" "ui"]`,
	} {
		role, err := FindRole(&tx.View, name)
		if got := fmt.Sprintf("built in: %v, skills %q, takes %q", role.BuiltIn, role.Skills, role.Takes); got != want || err != nil {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
	for _, name := range []string{"nobody", "binary"} {
		if _, err := FindRole(&tx.View, name); !fault.Is(err, fault.NotFound) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
