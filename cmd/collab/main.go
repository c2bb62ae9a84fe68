// Command collab lets a team of people and coding agents divide work through their git remote.
package main

import (
	"os"

	"collab/gitstate"
	"collab/internal/surface/cli"
)

func main() { os.Exit(cli.Main(gitstate.SystemClock)) }
