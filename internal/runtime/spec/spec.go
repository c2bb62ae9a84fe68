// Package spec describes an operation once, for every surface. Help, options, completion, MCP
// actions, the views' actions and the reference are all made from an Op and its request's Fields.
package spec

import "reflect"

// Op describes an operation.
type Op struct {
	// Name is the words of its command, like "task add". A last word that is an option, as in
	// "ack --all", makes it a mode of the command before that word.
	Name string
	// Summary is its line in the help. Without one it has no command, and only collab calls it.
	Summary string
	// Details follow the summary in the command's own help.
	Details string
	// Tool offers it to agents over MCP, and Action to people on the board and in `watch`.
	Tool   Tool
	Action Action
	// FileLimit is the most bytes that a FILE may have, if that is more than a text may.
	FileLimit int
	// FolderFiles lets a FILE be a folder, and matches the files in it that are read, one after another.
	FolderFiles string

	// ReadOnly says that it leaves the team's state alone.
	ReadOnly bool
	// Request is the struct whose Fields it takes. The runtime fills this in.
	Request reflect.Type
}

// Tool is an operation's place among the MCP tools. Operations that share an action are told
// apart by their required fields.
type Tool struct {
	Name, Action string
	// About tells a model what the action does. A tool with one action needs none.
	About string
}

// Action is an operation as a live view offers it.
type Action struct {
	// Label is on its button, and Key is its key in the terminal.
	Label, Key string
	// Note warns of what it sets in motion, in its form.
	Note string
}
