package table

import (
	"testing"
)

// Free text may hold a secret, and what reaches the branch stays there for good.
func TestNoTextOfAWriteGoesUnchecked(t *testing.T) {
	checkedByTheOperation := map[string]bool{"worker start": true, "worker context": true, "config": true}
	for _, op := range Specs() {
		if _, validates := op.NewRequest().(interface{ Validate() error }); validates || op.ReadOnly || checkedByTheOperation[op.Name] {
			continue
		}
		for _, field := range op.Fields() {
			if (field.IsProse() || field.Value == "FILE") && field.CheckedAs == "" {
				t.Errorf("%s: give %s a check tag", op.Name, field.Synopsis)
			}
		}
	}
}
