import { useI18n } from 'vue-i18n'

export function useFileSize() {
  const { n } = useI18n()
  return (bytes: number) =>
    bytes < 1024 ** 2
      ? n(Math.ceil(bytes / 1024), { style: 'unit', unit: 'kilobyte' })
      : n(bytes / 1024 ** 2, { style: 'unit', unit: 'megabyte', maximumFractionDigits: 1 })
}
