package testhost

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Ntfy starts a real ntfy server, with any options of ntfy serve, and returns its URL.
func Ntfy(tb testing.TB, options ...string) string {
	tb.Helper()
	program, address, config := Tool(tb, "ntfy"), freeAddress(tb), filepath.Join(TempDir(tb), "server.yml")
	WriteFile(tb, config, "listen-http: "+address+"\n")
	cmd := exec.CommandContext(context.Background(), program, append([]string{"serve", "--config", config}, options...)...)
	cmd.Env = baseEnv()
	startServer(tb, cmd, "http://"+address+"/v1/health")
	return "http://" + address
}

// startServer runs cmd until the test ends, and returns once healthURL answers.
func startServer(tb testing.TB, cmd *exec.Cmd, healthURL string) {
	tb.Helper()
	output, err := os.Create(filepath.Join(TempDir(tb), "server.log"))
	check(tb, err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	check(tb, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // It ends by being killed.
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have ended already.
		<-exited
	})
	Eventually(tb, cmd.Path+" answers", func() bool {
		select {
		case <-exited:
			said, _ := os.ReadFile(output.Name())
			tb.Fatalf("%s ended: %s", cmd, said)
		default:
		}
		answer, err := http.Get(healthURL)
		if err != nil {
			return false
		}
		defer answer.Body.Close()
		return answer.StatusCode == http.StatusOK
	})
}

func listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	return listener
}

// freeAddress is for programs that cannot be handed a listener.
func freeAddress(tb testing.TB) string {
	tb.Helper()
	listener := listen(tb)
	defer listener.Close()
	return listener.Addr().String()
}
