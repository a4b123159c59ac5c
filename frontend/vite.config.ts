import { fileURLToPath } from 'node:url'
import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'

export default defineConfig({
  // Relative, so that one build serves under any base path.
  base: './',
  plugins: [vue()],
  resolve: { alias: { '@': fileURLToPath(new URL('src', import.meta.url)) } },
  define: { __VUE_I18N_LEGACY_API__: false, __VUE_I18N_FULL_INSTALL__: false },
  // The server puts a new value in its place for each page.
  html: { cspNonce: 'CITEWELL_STYLE_NONCE' },
  build: {
    outDir: '../backend/citewell/server/web',
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 900,
    reportCompressedSize: false,
  },
  server: { proxy: { '/api': process.env.CITEWELL_URL ?? 'http://127.0.0.1:8000' } },
})
