// Builds /widget.js and /client.js beside the web app, and fails if the widget has outgrown its promise.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { gzipSync } from 'node:zlib'
import vue from '@vitejs/plugin-vue'
import { build } from 'vite'

const MOST_GZIPPED_BYTES = 60_000
const outDir = resolve('../backend/citewell/server/web')

for (const [entry, name, format] of [
  ['main', 'widget', 'iife'],
  ['client', 'client', 'es'],
]) {
  await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    // Vue inserts hoisted markup as HTML, which a page that requires Trusted Types refuses.
    plugins: [vue({ features: { optionsAPI: false }, template: { compilerOptions: { hoistStatic: false } } })],
    resolve: { alias: { '@': resolve('src') } },
    define: { 'process.env.NODE_ENV': '"production"' },
    build: {
      outDir,
      emptyOutDir: false,
      cssTarget: ['chrome123', 'firefox128', 'safari18'],
      lib: { entry: `widget/${entry}.ts`, name: 'Citewell', formats: [format], fileName: () => `${name}.js` },
    },
  })
}
cpSync('widget/public.d.ts', `${outDir}/client.d.ts`)
for (const language of readdirSync('src/locales')) {
  const texts = `src/locales/${language}/widget.json`
  if (existsSync(texts)) cpSync(texts, `${outDir}/widget/${language}.json`)
}

const size = gzipSync(readFileSync(`${outDir}/widget.js`)).length
console.log(`widget.js: ${size} bytes gzipped, of at most ${MOST_GZIPPED_BYTES}`)
if (size >= MOST_GZIPPED_BYTES) process.exitCode = 1
