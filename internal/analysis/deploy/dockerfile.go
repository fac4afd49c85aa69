package deploy

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/example/hbwizard/internal/syntax/source"
)

// instruction is one instruction of a Dockerfile.
type instruction struct {
	keyword     string // in upper case
	args, flags []string
	script      string // of a RUN, a CMD or an ENTRYPOINT, with its here-documents
	workdir     string // in the container
	start, end  int    // byte offsets; end is before the line break
}

// stage is a build stage.
type stage struct {
	name   string
	label  string // for messages
	parent *stage // nil if it starts from an image
	// history is the instructions of its ancestors, then its own.
	history []instruction
	// dependencies are the stages that it inherits from, copies from or mounts, directly or not, and itself.
	dependencies []*stage
}

// parseInstructions returns nothing for a file that Docker rejects.
func parseInstructions(text string) (instructions []instruction) {
	result, err := parser.Parse(strings.NewReader(text))
	if err != nil {
		return nil
	}
	for _, node := range result.AST.Children {
		instructions = append(instructions, newInstruction(text, node))
	}
	return instructions
}

func parseStages(text string) (stages []*stage) {
	findStage := func(name string) *stage {
		for i, earlier := range stages {
			if strings.EqualFold(earlier.name, name) || len(name) == 1 && int(name[0]-'0') == i {
				return earlier
			}
		}
		return nil
	}
	workdir := "/"
	for _, next := range parseInstructions(text) {
		if next.keyword == "FROM" && len(next.args) > 0 {
			current := &stage{parent: findStage(next.args[0]), label: "stage " + strconv.Itoa(len(stages))}
			if current.dependencies, workdir = []*stage{current}, "/"; len(next.args) > 2 {
				current.name, current.label = next.args[2], "the stage "+next.args[2]
			}
			if parent := current.parent; parent != nil {
				current.history, workdir = slices.Clone(parent.history), parent.history[len(parent.history)-1].workdir
				current.addDependency(parent)
			}
			stages = append(stages, current)
		}
		if len(stages) == 0 {
			continue
		}
		if next.keyword == "WORKDIR" && len(next.args) > 0 {
			workdir = joinContainerPath(workdir, next.args[0])
		}
		next.workdir = workdir
		current := stages[len(stages)-1]
		current.history = append(current.history, next)
		for _, name := range next.listOptionValues("from") {
			if other := findStage(name); other != nil {
				current.addDependency(other)
			}
		}
	}
	return stages
}

func (s *stage) addDependency(other *stage) {
	for _, dependency := range other.dependencies {
		if !slices.Contains(s.dependencies, dependency) {
			s.dependencies = append(s.dependencies, dependency)
		}
	}
}

func newInstruction(text string, node *parser.Node) instruction {
	result := instruction{keyword: strings.ToUpper(node.Value), flags: node.Flags, start: source.GetLineOffset(text, node.StartLine)}
	result.end = len(strings.TrimRight(text[:source.GetLineOffset(text, node.EndLine+1)], "\r\n"))
	for argument := node.Next; argument != nil; argument = argument.Next {
		result.args = append(result.args, argument.Value)
	}
	if result.keyword == "RUN" || result.isStartup() {
		result.script = strings.Join(result.args, " ")
		if node.Attributes["json"] {
			result.script = strings.Join(mapItems(result.args, quoteArgument), " ")
		}
		for _, document := range node.Heredocs {
			if strings.HasPrefix(result.script, "<<") || strings.Contains(result.script, "sh <<") { // the document is the script
				result.script = document.Content
			} else {
				result.script += "\n" + document.Content + document.Name
			}
		}
	}
	return result
}

// isStartup reports whether the instruction runs when a container starts.
func (i instruction) isStartup() bool { return i.keyword == "CMD" || i.keyword == "ENTRYPOINT" }

// listOptionValues returns the values of the flag --name, and of the option name in each --mount.
func (i instruction) listOptionValues(name string) (values []string) {
	for _, flag := range i.flags {
		for option := range strings.SplitSeq(strings.TrimPrefix(strings.TrimPrefix(flag, "--"), "mount="), ",") {
			if value, ok := strings.CutPrefix(option, name+"="); ok {
				values = append(values, value)
			}
		}
	}
	return values
}

// splitCopy returns the sources and the destination of a COPY or an ADD from the build context.
func (i instruction) splitCopy() (sources []string, destination string) {
	if i.keyword != "COPY" && i.keyword != "ADD" || len(i.args) < 2 || len(i.listOptionValues("from")) > 0 {
		return nil, ""
	}
	for _, argument := range i.args[:len(i.args)-1] {
		if !strings.HasPrefix(argument, "<<") && !strings.Contains(argument, "://") {
			sources = append(sources, path.Clean("./"+strings.Trim(argument, `"`)))
		}
	}
	return sources, strings.Trim(i.args[len(i.args)-1], `"`)
}

// listAssignments returns the names and values of an ARG or an ENV. An ARG without a default has the value "".
func (i instruction) listAssignments() (assignments [][2]string) {
	switch i.keyword {
	case "ARG":
		for _, argument := range i.args {
			name, value, _ := strings.Cut(argument, "=")
			assignments = append(assignments, [2]string{name, strings.Trim(value, `"'`)})
		}
	case "ENV":
		for triple := range slices.Chunk(i.args, 3) { // name, value, separator
			if len(triple) > 1 {
				assignments = append(assignments, [2]string{triple[0], strings.Trim(triple[1], `"'`)})
			}
		}
	}
	return assignments
}

func joinContainerPath(dir, name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "$") {
		dir = "/"
	}
	return path.Join(dir, strings.NewReplacer("{", "", "}", "").Replace(name)) // $DIR and ${DIR} are the same path
}
