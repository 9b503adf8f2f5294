import Head from 'next/head'
import Link from 'next/link'
import styles from './site.module.css'

export function Layout({ title, description, children }) {
  return (
    <div className={styles.page}>
      <Head><title>{`${title} – Handbook`}</title><meta name="description" content={description} /></Head>
      <header className={styles.bar}>
        <Link href="/">Handbook</Link><Link href="/docs/basic-defs">Docs</Link><Link href="/blog/page/1">Releases</Link>
      </header>
      <main>{children}</main>
      <footer className={styles.bar}><Link href="/de/docs/basic-defs">Deutsch</Link></footer>
    </div>
  )
}

export function Cards({ posts }) {
  return (
    <div className={styles.cards}>
      {posts.map(({ slug, title, date, summary }) => (
        <div key={slug} className={styles.card}>
          <h2><Link href={`/blog/${slug}`}>{title}</Link></h2>
          <time className={styles.date}>{date}</time>
          <p>{summary}</p>
        </div>
      ))}
    </div>
  )
}
