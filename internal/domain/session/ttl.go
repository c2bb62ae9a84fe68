package session

import "time"

// LeaseOption is the part of a request that says how long a claim is to last.
type LeaseOption struct {
	TTL string `json:"ttl,omitempty" cli:"--ttl DURATION" help:"how long this claim lasts without a renewal" mcp:"-"`
}

// Validate checks the length.
func (o *LeaseOption) Validate() error {
	_, err := ParseLease("--ttl", o.TTL)
	return err
}

// Length is zero if none was given.
func (o *LeaseOption) Length() time.Duration {
	length, _ := ParseLease("", o.TTL) // Validated with the request.
	return length
}
