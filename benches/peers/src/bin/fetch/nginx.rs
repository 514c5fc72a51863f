//! An nginx of our own: one process, on a free loopback port, ended when it is dropped.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::{Result, racers};

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Nginx {
    pub address: SocketAddr,
    pub root: PathBuf,
    log: PathBuf,
    process: Child,
}

impl Nginx {
    pub fn start(folder: &Path) -> Result<Nginx> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        fs::write(folder.join("nginx.conf"), configuration(address))?;
        let process = Command::new(racers::find("nginx").ok_or("nginx is missing")?)
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder)
            .spawn()?;
        let nginx =
            Nginx { address, root: folder.join("www"), log: folder.join("slow.log"), process };
        wait_for("nginx to listen", || TcpStream::connect(address).ok())?;
        Ok(nginx)
    }

    /// The status and body length of the response with this number, from 0, under `/slow/`.
    pub fn slow_response(&self, number: usize) -> Result<(u16, usize)> {
        wait_for("nginx to log a response", || {
            let log = fs::read_to_string(&self.log).ok()?;
            let (status, bytes) = log.lines().nth(number)?.split_once(' ')?;
            status.parse().ok().zip(bytes.parse().ok())
        })
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(seen) = look() {
            return Ok(seen);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Err(format!("gave up waiting for {what}").into())
}

fn configuration(address: SocketAddr) -> String {
    format!(
        "daemon off;
        master_process off;
        pid nginx.pid;
        events {{ worker_connections 256; }}
        http {{
            sendfile on;
            tcp_nopush on;
            keepalive_requests 1000000;
            access_log off;
            log_format brief '$status $body_bytes_sent';
            client_body_temp_path temp;
            proxy_temp_path temp;
            fastcgi_temp_path temp;
            uwsgi_temp_path temp;
            scgi_temp_path temp;
            server {{
                listen {address};
                root www;
                location /slow/ {{ limit_rate 2m; access_log slow.log brief; }}
            }}
        }}"
    )
}
