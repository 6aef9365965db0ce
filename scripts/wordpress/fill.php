<?php
// Install WordPress and add made-up posts and comments. What was added is listed in truth.json.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = substr(getenv('ICEFIRE_WORDPRESS'), strlen('http://'));
function wp_new_blog_notification() {}
function wp_install_defaults() {}
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline'));
wp_install('Prófblogg', 'Eigandi', 'owner@example.org', true, '', wp_generate_password());
$wp_rewrite->set_permalink_structure('/%year%/%postname%/');
flush_rewrite_rules(false);
update_option('page_comments', 1);
update_option('comments_per_page', 20);

const NAMES = ['Jón Prófsson', 'Guðrún Dæmadóttir', 'Þór & Æsa', 'gestur_77', 'Ásta'];
const WORDS = ['veður', 'þing', 'fjall', 'sjór', 'skattur', 'bók', 'góður', 'aldrei', 'vegur', 'ár',
    'fiskur', 'króna', 'skóli', 'hestur', 'kannski', 'vetur', 'borg', 'fundur', 'ljós', 'saga'];
const THREADS = [400, 250, 120, 100, 60, 40, 15, 8, 3, 2, 1, 1, 0, 0];
const DEEPEST = 5;  // WordPress shows deeper replies under the wrong parent.

function sentence() {
    return ucfirst(implode(' ', array_map(fn() => WORDS[array_rand(WORDS)], range(0, mt_rand(1, 14))))) . '.';
}

mt_srand(1);
$truth = [];
foreach (THREADS as $number => $size) {
    $post = wp_insert_post([
        'post_title' => "Færsla $number", 'post_content' => sentence(), 'post_status' => 'publish',
        'post_type' => $size == 8 ? 'page' : 'post', 'post_author' => 1, 'comment_status' => 'open',
        'post_date' => sprintf('2020-01-%02d 12:00:00', $number + 1),
    ]);
    $depths = [];
    for ($made = 0; $made < $size; $made++) {
        $open = array_keys(array_filter($depths, fn($depth) => $depth < DEEPEST));
        $parent = $open && mt_rand(0, 2) ? $open[array_rand($open)] : 0;
        $comment = [
            'comment_post_ID' => $post, 'comment_parent' => $parent,
            'comment_author' => NAMES[array_rand(NAMES)],
            'comment_content' => sentence() . (mt_rand(0, 3) ? '' : "\n\n" . sentence()),
            'comment_date' => gmdate('Y-m-d H:i:s', 1600000000 + 3607 * count($truth)),
        ];
        $id = wp_insert_comment($comment);
        $depths[$id] = ($depths[$parent] ?? 0) + 1;
        $truth[$id] = $comment;
    }
    // None of these may be collected.
    $unwanted = ['comment_post_ID' => $post, 'comment_author' => 'Vél', 'comment_content' => sentence()];
    wp_insert_comment($unwanted + ['comment_type' => 'pingback']);
    wp_insert_comment($unwanted + ['comment_approved' => 0]);
    wp_insert_comment($unwanted + ['comment_approved' => 'spam']);
}
file_put_contents(ABSPATH . 'truth.json', json_encode($truth));
