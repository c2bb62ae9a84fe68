package doorbell

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const ablyURL = "https://main.realtime.ably.net"

// A service is all that differs between Ably and ntfy.
type service struct {
	name               string
	publish, subscribe string
	login              *url.Userinfo
	header             http.Header
	encode             func(tip string) string
}

// topic is a name that both services accept, and that does not give the channel away.
func topic(channel string) string { return "collab-" + text.Digest("collab doorbell "+channel, 16) }

func ably(key, address, topic string) (service, error) {
	name, secret, _ := strings.Cut(key, ":")
	if name == "" || secret == "" {
		return service{}, fault.New(fault.Invalid, "The Ably key is not of the form APP.KEY:SECRET.").
			WithHint("Copy the whole key from Ably's dashboard into ABLY_KEY, or unset it to poll.")
	}
	base, err := serverURL(address, "Ably's address")
	if err != nil {
		return service{}, err
	}
	if host := base.Hostname(); base.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return service{}, fault.New(fault.Invalid, "Ably's address would send the key unencrypted.").WithHint("Give an https:// address.")
	}
	base.User = nil
	return service{
		name:      "Ably",
		publish:   base.JoinPath("channels", topic, "messages").String(),
		subscribe: base.JoinPath("sse").String() + "?v=1.2&clientType=server&channels=" + topic,
		login:     url.UserPassword(name, secret),
		header:    http.Header{"Content-Type": {"application/json"}},
		encode:    func(tip string) string { return `{"name":"tip","data":"` + tip + `"}` },
	}, nil
}

func ntfy(address, topic string) (service, error) {
	base, err := serverURL(address, "The ntfy address")
	if err != nil {
		return service{}, err
	}
	login := base.User
	base.User = nil
	return service{
		name:      "ntfy",
		publish:   base.JoinPath(topic).String(),
		subscribe: base.JoinPath(topic, "sse").String(),
		login:     login,
		// A ring is worthless later, and is not for anybody's phone.
		header: http.Header{"Cache": {"no"}, "Firebase": {"no"}},
		encode: func(tip string) string { return tip },
	}, nil
}

// serverURL never repeats the address in its error: it may hold a password.
func serverURL(address, what string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" ||
		parsed.RawQuery != "" || parsed.Fragment != "" || strings.Contains(parsed.Path, "@") {
		return nil, fault.New(fault.Invalid, "%s is not the URL of a server.", what).
			WithHint("Write it as https://HOST, or as https://USER:PASSWORD@HOST with any punctuation in the password percent-encoded.")
	}
	return parsed, nil
}

// A payload is the JSON of an event or a refusal, from either service.
type payload struct {
	// Data is Ably's message. Message is ntfy's, and the words of Ably's error event.
	Data    string          `json:"data"`
	Message string          `json:"message"`
	Error   json.RawMessage `json:"error"`
}

// decode leaves out whatever is not as expected: the other side is not trusted.
func decode(body []byte) (p payload) {
	if json.Unmarshal(body, &p) != nil {
		return payload{}
	}
	return p
}

func (p payload) tip() string { return cmp.Or(p.Data, p.Message) }

func (p payload) complaint() string {
	var words string
	if json.Unmarshal(p.Error, &words) == nil {
		return words
	}
	return cmp.Or(decode(p.Error).Message, p.Message)
}
