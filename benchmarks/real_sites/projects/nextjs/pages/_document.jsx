import { Head, Html, Main, NextScript } from 'next/document'

export default function Document({ __NEXT_DATA__: { page } }) {
  return <Html lang={page.startsWith('/de/') ? 'de' : 'en'}><Head /><body><Main /><NextScript /></body></Html>
}
