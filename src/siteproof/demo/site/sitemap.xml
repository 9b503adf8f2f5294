<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>$origin/</loc></url>
  <url><loc>$origin/about</loc></url>
  <url><loc>$origin/teas/</loc></url>
  <url><loc>$origin/teas/assam</loc></url>
  <url><loc>$origin/teas/darjeeling</loc></url>
  <url><loc>$origin/teas/oolong</loc></url>
  <url><loc>$origin/teas/sencha</loc></url>
  <url><loc>$origin/guides/</loc></url>
  <url><loc>$origin/guides/brewing-green-tea</loc></url>
  <url><loc>$origin/guides/storing-tea</loc></url>
  <url><loc>$origin/wholesale</loc></url>
</urlset>
