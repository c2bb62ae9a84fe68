package acceptance

import (
	"os"
	"testing"

	"collab/internal/testkit/testhost"
)

func TestMain(m *testing.M) {
	testhost.KeepFilesInMemory()
	os.Exit(m.Run())
}
