// Package acceptance runs the real binary as teams will: against real servers, in a CI job's
// checkout, and installed from a package. It has only tests.
package acceptance
