package claudetest

import (
	"encoding/json"
	"strings"
)

// Request is what the client sent to the model.
type Request struct {
	Model    string    `json:"model"`
	System   Content   `json:"system"`
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools"`
	// Body is the request as it arrived.
	Body string `json:"-"`
}

// Tool is a tool on offer.
type Tool struct {
	Name string `json:"name"`
}

// Message is one side's turn.
type Message struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`
}

// Block is a part of a message.
type Block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content Content `json:"content"`
	IsError bool    `json:"is_error"`
}

// Content is a list of blocks, which the API also lets a client write as one string.
type Content []Block

// UnmarshalJSON accepts both spellings.
func (c *Content) UnmarshalJSON(data []byte) error {
	var plain string
	if json.Unmarshal(data, &plain) == nil {
		*c = Content{{Type: "text", Text: plain}}
		return nil
	}
	return json.Unmarshal(data, (*[]Block)(c))
}

func (c Content) String() string {
	var parts []string
	for _, block := range c {
		parts = append(parts, block.Text+block.Content.String())
	}
	return strings.Join(parts, "\n")
}

// Text is everything that the model is told in the conversation, results of tools included.
func (r Request) Text() string {
	var parts []string
	for _, message := range r.Messages {
		if message.Role != "assistant" {
			parts = append(parts, message.Content.String())
		}
	}
	return strings.Join(parts, "\n")
}

// Results is what each call of a tool gave, in order.
func (r Request) Results() []Block {
	var results []Block
	for _, message := range r.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				block.Text = block.Content.String()
				results = append(results, block)
			}
		}
	}
	return results
}
