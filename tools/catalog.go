package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/porthole-mcp/porthole/internal/args"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// Tool is an operation as a model sees it.
type Tool struct {
	Name        string
	Title       string // for people; may be empty
	Description string
	// The hints of MCP.
	ReadOnly, Destructive, Idempotent, OpenWorld bool

	request reflect.Type
	returns reflect.Type // set by defineMethod
	call    func(ctx context.Context, s *Service, arguments map[string]any) (Result, error)
}

// Result is a tool's answer, whole in its text alone and in its structure alone.
type Result struct {
	Text       string
	Structured any
	IsError    bool
	Image      string // the bytes of a PNG that goes with the text, if any
}

// Schema returns the JSON Schema of the tool's arguments.
func (t Tool) Schema() map[string]any { return args.Schema(t.request) }

// catalog lists every tool, in the order in which a model should consider them.
var catalog = sync.OnceValue(func() []Tool {
	titled := func(title string, tool Tool) Tool {
		tool.Title = title
		return tool
	}
	return slices.Concat([]Tool{
		titled("Open Terminal", createOrGetTool()), titled("Run in Terminal", runTool()), titled("Wait for Terminal", waitTool()),
		titled("Type a Line", sendInputTool()), titled("Press Keys", sendKeysTool()), titled("Read Output", getOutputTool()),
		titled("See Screen", screenTool()), titled("Search Output", searchTool()), titled("Show Terminal", showTool()),
		titled("List Terminals and Ports", listTool()), titled("Close Terminal", closeTool()),
	}, persistentTools(), []Tool{openUITool()})
})

// define completes a tool with the function that answers its decoded request.
func define[Request any](tool Tool, answer func(*Service, context.Context, Request) Result) Tool {
	tool.request = reflect.TypeFor[Request]()
	tool.call = func(ctx context.Context, s *Service, arguments map[string]any) (Result, error) {
		var request Request
		if err := args.Decode(arguments, &request); err != nil {
			return Result{}, err
		}
		return answer(s, ctx, request), nil
	}
	return tool
}

// defineMethod is define for a method whose result is its own structure, and whose errors need no more words.
func defineMethod[Request any, Reply fmt.Stringer](tool Tool, method func(*Service, context.Context, Request) (Reply, error)) Tool {
	tool.returns = reflect.TypeFor[Reply]()
	return define(tool, func(s *Service, ctx context.Context, request Request) Result {
		reply, err := method(s, ctx, request)
		if err != nil {
			return toolError(tool.Name, err)
		}
		return Result{Text: reply.String(), Structured: reply}
	})
}

func toolError(name string, err error) Result {
	return Result{Text: fmt.Sprintf("Error executing tool %s: %v", name, err), IsError: true}
}

// jsonResult is the form of terminal-mcp's answers: the text is the structure.
func jsonResult(structured any) Result {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(structured) // our own plain types
	return Result{Text: strings.TrimSuffix(text.String(), "\n"), Structured: structured}
}

func isCore(tool Tool) bool { return strings.HasPrefix(tool.Name, "terminal_") }

func selectTools(setting string) ([]Tool, error) {
	all, wanted := slices.Clone(catalog()), settings.List(setting)
	picks := func(word string, tool Tool) bool {
		return word == "all" || word == tool.Name || word == "core" && isCore(tool) || word == "persistent" && !isCore(tool)
	}
	for _, word := range wanted {
		if !slices.ContainsFunc(all, func(tool Tool) bool { return picks(word, tool) }) {
			var names []string
			for _, tool := range all {
				names = append(names, tool.Name)
			}
			return nil, fmt.Errorf("PORTHOLE_TOOLS=%q is not valid: it takes all, core, persistent, or a list of %s", setting, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(tool Tool) bool {
		return !slices.ContainsFunc(wanted, func(word string) bool { return picks(word, tool) })
	}), nil
}

// Tools returns the tools that PORTHOLE_TOOLS selects.
func (s *Service) Tools() []Tool {
	selected, _ := selectTools(s.settings.Tools) // New has checked it
	return selected
}
