package framework

// ListFrameworks lists the frameworks in detection order: a meta-framework precedes its bundler.
func ListFrameworks() []*Framework {
	return append([]*Framework{
		expo, next, nuxt, astro, svelteKit, remix, tanStackStart, gatsby, docusaurus,
		solidStart, qwik, vike, quasar, ember, umi, analog, angular,
		createReactApp, vueCLI, vitePress, vuePress, shakapacker, rsbuild, rspack, vite, parcel, webpack, rollup, esbuild, otherBuild,
	}, listSites()...)
}

// listSites lists the frameworks that have no bundler. Static HTML is last, because the others can have an index.html too.
func listSites() []*Framework {
	return []*Framework{eleventy, hugo, jekyll, django, flask, rails, laravel, express, staticHTML}
}
