// Package manual tests the README and docs/: it runs their commands and follows their links.
package manual
