package proc

// Tail keeps the end of what is written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 8 << 10
	if *t = append(*t, p...); len(*t) > 2*keep {
		*t = append((*t)[:0], (*t)[len(*t)-keep:]...)
	}
	return len(p), nil
}
