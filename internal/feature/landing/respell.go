package landing

import "collab/internal/leaf/list"

// Respell has a surface spell the commands in the warnings.
func (r *WorkResult) Respell(respell func(string) string) { r.Warnings = list.Map(r.Warnings, respell) }

// Respell has a surface spell the commands in the warnings.
func (l *Leftovers) Respell(respell func(string) string) { l.Warnings = list.Map(l.Warnings, respell) }
