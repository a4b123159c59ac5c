import { defineConfigWithVueTs, vueTsConfigs } from '@vue/eslint-config-typescript'
import vue from 'eslint-plugin-vue'

export default defineConfigWithVueTs(
  { ignores: ['src/api/schema.d.ts'] },
  vue.configs['flat/recommended-error'],
  vue.configs['no-layout-rules'],
  vueTsConfigs.recommended,
  {
    rules: {
      'vue/no-bare-strings-in-template': 'error',
      'vue/no-undef-components': ['error', { ignorePatterns: ['Router(Link|View)'] }],
      'vue/require-default-prop': 'off',
    },
  },
)
