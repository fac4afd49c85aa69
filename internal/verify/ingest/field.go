package ingest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Sink is the part of a request that a value was sent in.
type Sink int

// The sinks.
const (
	SinkProperty   Sink = iota // of an event, or of the user
	SinkText                   // a text or comment node
	SinkJoinedText             // the text nodes below one element, joined with spaces
	SinkAttribute
	SinkInputValue
	SinkURL
	SinkConsole
)

// Element is an element of the recorded DOM.
type Element struct {
	Parent     *Element
	Tag        string
	Attributes map[string]string
	// IsShadowChild is set if Parent is the host of the shadow root that contains the element.
	IsShadowChild bool
}

// Field is a string, number or object key in a request body.
type Field struct {
	Request   *Request
	Text      string
	Sink      Sink
	Element   *Element // nil outside the recorded DOM
	Attribute string   // the name, for SinkAttribute

	path []string // object keys, and "[]" for an array item; valid only during the visit
}

// maxJoinedTextLength limits SinkJoinedText to small elements, such as a card number with one span per group.
const maxJoinedTextLength = 200

// WalkFields calls visit for each field of requests, which must come from one tab, in order:
// a mutation refers to the nodes of an earlier snapshot by ID.
func WalkFields(requests []Request, visit func(Field)) {
	w := walker{visit: visit, elementsByID: map[json.Number]*Element{}}
	for i := range requests {
		var body any
		decoder := json.NewDecoder(bytes.NewReader(requests[i].Body))
		decoder.UseNumber()
		if decoder.Decode(&body) != nil || decoder.More() {
			body = string(requests[i].Body)
		}
		root := Field{Request: &requests[i]}
		switch requests[i].Endpoint {
		case "logs":
			root.Sink = SinkConsole
		case "network":
			root.Sink = SinkURL
		}
		w.walkValue(body, root, false)
	}
}

type walker struct {
	visit        func(Field)
	elementsByID map[json.Number]*Element // a text node's ID maps to its parent
	textNodes    []string
}

// walkValue visits value with the location in field. isDOM is set inside an rrweb snapshot or mutation.
func (w *walker) walkValue(value any, field Field, isDOM bool) {
	switch value := value.(type) {
	case string:
		if field.Text = value; field.Sink == SinkText && strings.TrimSpace(value) != "" {
			w.textNodes = append(w.textNodes, value)
		}
		if !isDOM && (strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")) {
			field.Sink = SinkURL
		}
		w.visit(field)
	case json.Number:
		// A short number or a fraction would match an ID, a size or a coordinate by chance.
		if field.Text = value.String(); len(field.Text) >= minLiteralLength && !strings.Contains(field.Text, ".") && (!isDOM || field.Sink == SinkAttribute) {
			w.visit(field)
		}
	case []any:
		field.path = append(field.path, "[]")
		for _, item := range value {
			w.walkValue(item, field, isDOM)
		}
	case map[string]any:
		w.walkObject(value, field, isDOM)
	}
}

func (w *walker) walkObject(object map[string]any, field Field, isDOM bool) {
	if slices.Equal(field.path, []string{"events", "[]"}) && field.Request.Endpoint == "events" {
		isDOM = hasNumber(object, "type", fullSnapshotType) || hasNumber(object, "type", incrementalSnapshotType)
	}
	if isDOM {
		field.Element = w.resolveElement(object, field.Element)
	}
	firstTextIndex := len(w.textNodes)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		child := field
		child.path = append(field.path, key)
		if isDOM {
			child.Sink, child.Attribute = classifyDOMKey(object, key, field)
		} else if slices.Contains([]string{"search", "hash", "page", "pathname", "initial_pathname"}, key) {
			child.Sink = SinkURL
		}
		if !isDOM || child.Sink == SinkAttribute { // rrweb's own keys are constant
			child.Text = key
			w.visit(child)
		}
		w.walkValue(object[key], child, isDOM)
	}
	if texts := w.textNodes[firstTextIndex:]; object["tagName"] != nil && len(texts) > 1 && len(texts) < maxJoinedTextLength {
		if field.Text, field.Sink = strings.Join(texts, " "), SinkJoinedText; len(field.Text) <= maxJoinedTextLength {
			w.visit(field)
		}
	}
}

// resolveElement returns the element that an rrweb object describes, and registers a serialized node.
func (w *walker) resolveElement(object map[string]any, enclosing *Element) *Element {
	if parentID, ok := object["parentId"].(json.Number); ok {
		return w.elementsByID[parentID]
	}
	id, hasID := object["id"].(json.Number)
	if !hasID {
		return enclosing
	}
	tag, isElement := object["tagName"].(string)
	switch {
	case isElement:
		element := &Element{Parent: enclosing, Tag: tag, Attributes: map[string]string{}, IsShadowChild: object["isShadow"] == true}
		attributes, _ := object["attributes"].(map[string]any)
		for name, value := range attributes {
			element.Attributes[name], _ = value.(string)
		}
		w.elementsByID[id] = element
	case object["textContent"] != nil:
		w.elementsByID[id] = enclosing
	}
	return w.elementsByID[id]
}

// classifyDOMKey returns the sink of object[key], and the attribute name if it is one. field is the location of object.
func classifyDOMKey(object map[string]any, key string, field Field) (sink Sink, attribute string) {
	const inputEventSource = 5
	isFormField := field.Element != nil && (field.Element.Tag == "input" || field.Element.Tag == "textarea")
	switch {
	case field.Sink == SinkAttribute: // a property of a style mutation
		return SinkAttribute, field.Attribute
	case field.path[len(field.path)-1] == "attributes" && key == "value" && isFormField, key == "text" && hasNumber(object, "source", inputEventSource):
		return SinkInputValue, ""
	case field.path[len(field.path)-1] == "attributes":
		return SinkAttribute, key
	case key == "textContent" || key == "value":
		return SinkText, ""
	}
	return SinkProperty, ""
}

func hasNumber(object map[string]any, key string, expected int) bool {
	return object[key] == json.Number(strconv.Itoa(expected))
}
