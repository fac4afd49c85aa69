// This runs inside a page.

/**
 * Returns the gzip size of the inline scripts and of each script that the page has loaded, except prefetches
 * and the files that the loader of a script tag imports lazily.
 */
async function measureLoadedScripts() {
  const prefetched = [...document.querySelectorAll('link')].filter((link) => link.rel === 'prefetch').map((link) => link.href);
  const lazyFile = /\/humanbehavior\/humanbehavior\.(config\.)?js$/;
  const urls = performance.getEntriesByType('resource').map(({ name }) => name).filter((url) => !lazyFile.test(url));
  const scriptURLs = new Set(urls.filter((url) => /\.m?js$/.test(new URL(url).pathname) && !prefetched.includes(url)));
  const responses = await Promise.all([...scriptURLs].map((url) => fetch(url)));
  responses.push(new Response([...document.scripts].map((script) => script.text).join('\n')));
  let size = 0;
  for (const { body } of responses) {
    size += (await new Response(body?.pipeThrough(new CompressionStream('gzip'))).blob()).size;
  }
  return size;
}
