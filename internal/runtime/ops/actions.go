package ops

// WithAction lists the operations that live views offer.
func WithAction(features []Feature) (offered []Operation) {
	for _, feature := range features {
		for _, op := range feature.Ops {
			if op.Spec().Action.Label != "" {
				offered = append(offered, op)
			}
		}
	}
	return offered
}
