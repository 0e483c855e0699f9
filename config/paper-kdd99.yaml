# The intrusion experiment of Hawkins, He, Williams and Baxter (2002): one network for each
# service, on the KDD Cup 99 connections that have logged_in = 1.
events:
  key: service
  groups:
    service: {http: [http], smtp: [smtp], ftp_data: [ftp_data], ftp: [ftp], other: "*"}
  features: [duration, src_bytes, dst_bytes]

model:
  preset: paper
  output: sigmoid
  sampling: nth
  keys:
    http: {log: true, hidden: [35, 3, 35], iterations: 1000, every: 100}
    smtp: {log: true, hidden: [40, 3, 40], iterations: 40000}
    ftp_data: {log: false, hidden: [40, 3, 40], iterations: 10000}
    other: {log: true, hidden: [40, 3, 40], iterations: 10000}
    ftp: {log: false, hidden: [45, 3, 45], iterations: 40000}

training:
  set_aside: false  # The paper learns from its history as it is, attacks included.

alerts:
  rank: 0.99
