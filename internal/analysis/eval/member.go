package eval

import (
	"path"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// evalMember evaluates a member expression whose object has been evaluated.
func (e *Evaluator) evalMember(object Value, node *source.Node, f *frame) Value {
	key, known := GetString(e.eval(node.Children[1], f))
	if !known {
		if child := listChildren(object); len(child) > 0 {
			return newUnion(child...)
		}
		return nil
	}
	value := e.readMember(object, key, f.locate(node))
	if external, ok := value.(*External); ok && external.At.Node == node && node.QualifiedName() == external.Path {
		external.Indirect = false
	}
	return value
}

// readMember reads the property key of object, and preserves laziness.
func (e *Evaluator) readMember(object Value, key string, at source.Location) Value {
	switch v := object.(type) {
	case *Union:
		return mapUnion(v, func(alternative Value) Value { return e.readMember(alternative, key, at) })
	case imported:
		if v.name == "*" {
			v.name = key
			return v
		}
		if e.isRelevant(v.file) {
			return e.readMember(Force(v), key, at)
		}
		return e.deferRead(v, key, at, true)
	case *deferred:
		return e.deferRead(v, key, at, v.isCheap)
	case *External:
		return e.readExternalMember(v, key, at)
	}
	value := getProperty(object, key)
	if _, isBool := value.(Bool); isBool && e.ResolveEnv != nil && isEnvironmentObject(object) {
		return constant{value}
	} else if isBool { // unevaluated code can mutate it
		return nil
	}
	return value
}

func (e *Evaluator) deferRead(object Value, key string, at source.Location, isCheap bool) Value {
	read := e.deferValue(func() Value { return e.readMember(Force(object), key, at) })
	read.isCheap = isCheap
	return read
}

// getProperty returns the stored value of the property key.
func getProperty(object Value, key string) Value {
	switch v := object.(type) {
	case *Union:
		return mapUnion(v, func(alternative Value) Value { return getProperty(Force(alternative), key) })
	case *Object:
		if value, ok := v.Props[key]; ok {
			return value
		}
		for _, group := range []string{"methods", "components", "actions"} { // Vue and Pinia flatten these into "this"
			if inner, ok := v.Props[group].(*Object); ok && inner.Props[key] != nil {
				return inner.Props[key]
			}
		}
		if !v.Open {
			return Undefined{}
		}
	case *List:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(v.Items) {
			return v.Items[i]
		} else if err == nil {
			return Undefined{}
		}
	case *class:
		return getProperty(v.statics, key)
	case *External:
		return v.extend(key, v.At, v.Runtime)
	case Undefined:
		return v
	}
	return nil
}

func (e *External) extend(key string, at source.Location, runtime Runtime) *External {
	member := &External{Module: e.Module, Path: strings.TrimPrefix(e.Path+"."+key, "."), At: at, Runtime: runtime, Indirect: true}
	if e.Path == "loadEnv()" { // its prefix argument selects the variables
		member.Args = e.Args
	}
	return member
}

// readExternalMember resolves the build constants and paths that bundlers and frameworks define.
func (e *Evaluator) readExternalMember(object *External, key string, at source.Location) Value {
	member := object.extend(key, at, e.currentContext.Runtime)
	browser := e.currentContext.Runtime == Browser
	switch strings.TrimPrefix(member.Module+":", ":") + member.Path {
	case "import.meta.client", "import.meta.browser", "process.client", "process.browser", "$app/environment:browser":
		return e.newBuildFlag(browser)
	case "import.meta.server", "import.meta.env.SSR", "process.server":
		return e.newBuildFlag(!browser)
	case "import.meta.env.PROD", "import.meta.env.DEV":
		if value := e.resolveEnvRead(member); value != nil {
			return value
		}
		return e.newBuildFlag(key == "PROD")
	case "import.meta.dev", "$app/environment:dev":
		return e.newBuildFlag(false)
	case "import.meta.hot", "import.meta.webpackHot", "module.hot": // only a dev server defines them
		if e.ResolveEnv != nil {
			return constant{Undefined{}}
		}
	}
	if at.File == nil || member.Module != "" {
		return member
	}
	switch member.Path {
	case "import.meta.url", "import.meta.filename":
		return NewText(at.File.Path)
	case "import.meta.dirname":
		return NewText(path.Dir(at.File.Path))
	case "Astro.props":
		if mod := e.modules[moduleKey{at.File.Path, e.currentContext.Runtime}]; mod != nil {
			return mod.props
		}
	}
	return member
}
