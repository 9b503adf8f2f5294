<?php
// Says which of the theme's templates made the response, and what type of page that is.
add_filter('template_include', function ($file) {
    global $_wp_current_template_content;
    $used = wp_list_filter(get_block_templates(), ['content' => $_wp_current_template_content]);
    $type = match (true) {
        is_404() => 'error',
        is_search() => 'search',
        is_front_page() && !is_paged() => 'home',
        is_attachment() => 'other',
        is_singular() => 'article',
        default => 'listing',
    };
    header("X-Truth: $type " . ($used ? reset($used)->slug : basename($file)));
    return $file;
});
