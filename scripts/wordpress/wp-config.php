<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/socket');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('ICEFIRE_WORDPRESS'));
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', getenv('WORDPRESS_THEME') ?: 'twentytwentyone');
// It sends no requests of its own.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
