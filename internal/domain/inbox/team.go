package inbox

// Notices of what binds the whole team.
const (
	Freeze Kind = "freeze"
	Thaw   Kind = "thaw"
	Brief  Kind = "brief"
)
