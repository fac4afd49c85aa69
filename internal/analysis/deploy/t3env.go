package deploy

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// t3Env adds each variable to the client schema of t3-env, as optional so that the app still builds without it.
var t3Env = target{findProblems: (*Build).findT3Problems, remove: (*Build).removeFromT3Schemas}

// t3Schema is the argument of a createEnv call.
type t3Schema struct {
	file            *source.File
	prefix          string
	options, client *source.Node
	runtimeEnv      *source.Node // nil unless it is an object literal
}

func (b *Build) listT3Files() []string {
	if !slices.ContainsFunc([]string{"core", "nextjs", "nuxt"}, func(name string) bool { return b.repo.FindDeclaringPackage(b.app.Dir, "@t3-oss/env-"+name) != nil }) {
		return nil
	}
	return slices.DeleteFunc(b.repo.ListFiles(b.app.Dir), func(file string) bool {
		relative := strings.ToLower(file[len(b.app.Dir):])
		return !source.IsCode(file) || !strings.Contains(relative, "env") && !strings.Contains(relative, "config") || !strings.Contains(b.repo.ReadText(file), "@t3-oss/env-")
	})
}

// parseT3Schema returns the first schema of a file that has a client object literal, or nil.
func parseT3Schema(name, text string) (schema *t3Schema) {
	file, err := source.Parse(name, text)
	if err != nil {
		return nil
	}
	prefixes := map[string]string{"@t3-oss/env-core": "", "@t3-oss/env-nextjs": "NEXT_PUBLIC_", "@t3-oss/env-nuxt": "NUXT_PUBLIC_"}
	for _, dependency := range file.Dependencies {
		prefix, isT3 := prefixes[dependency.Specifier]
		source.Walk(file.Body, func(call *source.Node) {
			if !isT3 || schema != nil || call.Kind != source.Call || len(call.Children) != 2 || dependency.Bindings[call.Children[0].Symbol] != "createEnv" {
				return
			}
			options := call.Children[1]
			if client := options.GetField("client"); client != nil && client.Kind == source.Object {
				schema = &t3Schema{file: file, prefix: prefix, options: options, client: client}
			}
		})
	}
	if schema == nil {
		return nil
	}
	if prefix := schema.options.GetField("clientPrefix"); prefix != nil {
		schema.prefix = prefix.Text
	}
	for _, key := range []string{"runtimeEnv", "runtimeEnvStrict", "experimental__runtimeEnv"} {
		if value := schema.options.GetField(key); value != nil && value.Kind == source.Object {
			schema.runtimeEnv = value
		}
	}
	return schema
}

// formatOptionalString returns the validator of an optional string in the file's validation library, or "".
func formatOptionalString(file *source.File) string {
	for _, dependency := range file.Dependencies {
		for symbol, export := range dependency.Bindings {
			switch library, _, _ := strings.Cut(dependency.Specifier, "/"); {
			case library == "zod" && strings.HasSuffix(dependency.Specifier, "mini") && (export == "z" || export == "*"), library == "valibot" && export == "*":
				return symbol.Name + ".optional(" + symbol.Name + ".string())"
			case library == "zod" && slices.Contains([]string{"z", "*", "default"}, export):
				return symbol.Name + ".string().optional()"
			case library == "arktype" && export == "type":
				return symbol.Name + file.DetectStyle().Format("('string | undefined')")
			}
		}
	}
	return ""
}

func (b *Build) findT3Problems() (problems []Problem) {
	for _, name := range b.listT3Files() {
		schema := parseT3Schema(name, b.repo.ReadText(name))
		if schema == nil || schema.prefix == "" {
			continue
		}
		missing := slices.DeleteFunc(slices.Clone(b.variables), func(v variable) bool {
			shared := schema.options.GetField("shared")
			return !strings.HasPrefix(v.name, schema.prefix) || schema.client.GetField(v.name) != nil || shared != nil && shared.GetField(v.name) != nil
		})
		if len(missing) == 0 {
			continue
		}
		problem := Problem{
			File: name, Offset: schema.client.Pos, FixedText: b.addToT3Schema(schema, missing), FixSummary: "declares " + joinNames(missing) + " as optional",
			Message: "t3-env omits " + joinNames(missing) + " from the validated object, because the client schema lacks it.", Fix: "Add each name to client.",
		}
		// The generated module reads the raw variable. Hand-written code may read the validated object.
		hasSpread := slices.ContainsFunc(schema.client.Children, func(child *source.Node) bool { return child.Kind == source.Spread })
		if !hasSpread && schema.options.GetField("extends") == nil && slices.ContainsFunc(missing, func(v variable) bool { return v.isRequired && v.readFile == name }) {
			problem.Impact = Dropped
		}
		problems = append(problems, problem)
	}
	return problems
}

func (b *Build) addToT3Schema(schema *t3Schema, variables []variable) string {
	validator := formatOptionalString(schema.file)
	if validator == "" || !b.app.Env.HasLoader() {
		return ""
	}
	for _, v := range slices.Backward(variables) {
		edits := []source.Edit{schema.file.Prepend(schema.client, v.name+": "+validator)}
		if schema.runtimeEnv != nil && schema.runtimeEnv.GetField(v.name) == nil {
			edits = append(edits, schema.file.Prepend(schema.runtimeEnv, v.name+": "+b.app.Env.Accessors[0]+v.name))
		}
		if schema = parseT3Schema(schema.file.Path, source.Apply(schema.file.Text, edits...)); schema == nil {
			return ""
		}
	}
	return schema.file.Text
}

func (b *Build) removeFromT3Schemas() map[string]string {
	texts := map[string]string{}
	for _, name := range b.listT3Files() {
		texts[name] = repeatEdit(b.repo.ReadText(name), func(text string) string {
			schema := parseT3Schema(name, text)
			if schema == nil {
				return text
			}
			for _, object := range slices.DeleteFunc([]*source.Node{schema.client, schema.runtimeEnv}, func(node *source.Node) bool { return node == nil }) {
				for _, property := range object.Children {
					if property.Kind != source.Property || !b.isRemovableVariable(name, property.Children[0].Text) {
						continue
					}
					if edited := source.Apply(text, schema.file.RemoveListItem(object, property)); parseT3Schema(name, edited) != nil {
						return edited
					}
				}
			}
			return text
		})
	}
	return texts
}
